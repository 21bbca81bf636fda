package dev.headgate.sample.gateway;

import dev.headgate.Cost;
import dev.headgate.Permit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A call's permit and its bill so far. It is settled once, by the call's own thread or by one that cuts it off. */
final class RunningChat {
    private static final Cost NOTHING = Cost.of("tokens", 0).and("usd", 0);

    private final Permit permit;
    private final ChatRequest chat;
    private @Nullable Bill bill;
    private boolean ended;

    RunningChat(Permit permit, ChatRequest chat) {
        this.permit = permit;
        this.chat = chat;
    }

    /** Takes in a whole answer, or one chunk of a stream. */
    synchronized void add(Model model, JsonNode answer) {
        if (bill == null) {
            bill = new Bill(model, chat);
        }
        bill.add(answer);
    }

    /** Settles for what has been added, and for the input. */
    synchronized void settle(Model model) {
        settleFor((bill == null ? new Bill(model, chat) : bill).total());
    }

    synchronized void chargeOnlyTheRequest() {
        settleFor(NOTHING);
    }

    synchronized void refund() {
        if (!ended) {
            ended = true;
            permit.refund();
        }
    }

    /** Settles for what has been sent. A call that has sent nothing is refunded. */
    synchronized void cutOff() {
        if (bill == null) {
            refund();
        } else {
            settleFor(bill.total());
        }
    }

    private void settleFor(Cost actual) {
        if (!ended) {
            ended = true;
            permit.settle(actual);
        }
    }
}
