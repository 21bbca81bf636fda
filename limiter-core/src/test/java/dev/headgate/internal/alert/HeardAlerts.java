package dev.headgate.internal.alert;

import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Alert;
import dev.headgate.LimiterListener;
import dev.headgate.internal.text.Spelling;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps each alert as "warning 8 of 10". Listeners hear in order, so a list that ends in an alert has all before it. */
public final class HeardAlerts implements LimiterListener {
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @Override
    public void onAlert(Alert alert) {
        heard.add(Spelling.of(alert.kind()) + " " + alert.usage().used() + " of "
                + alert.usage().quota());
    }

    public void await(String... all) {
        soon(() -> assertThat(heard).containsExactly(all));
    }
}
