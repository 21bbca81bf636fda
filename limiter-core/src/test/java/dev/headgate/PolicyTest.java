package dev.headgate;

import static dev.headgate.internal.api.Bridge.API;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What only code can say or get wrong. The rules file's tests cover the rest of the builders. */
class PolicyTest {
    private final Policy.Builder chat = Policy.named("chat").limit("daily", "100/day");

    private static void refused(ThrowingCallable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }

    @Test
    void aBarePolicyEnforcesAndNeitherWaitsNorRefunds() {
        Policy policy = chat.build();

        assertThat(policy.key()).isEqualTo("principal | ip | global");
        assertThat(policy.mode()).isEqualTo(Policy.Mode.ENFORCE);
        assertThat(policy.onOutage()).isEqualTo(Policy.OnOutage.LOCAL);
        assertThat(policy.queue()).isEmpty();
        assertThat(policy.slowDown()).isEmpty();
        assertThat(policy.retry()).isEqualTo(Retry.defaults());
        assertThat(API.unwrap(policy).plans().billingDay()).isEqualTo(1);
        assertThat(IntStream.range(-1, 1000).filter(API.unwrap(policy).refunds()::test))
                .isEmpty();
        assertThat(chat.match("/chat").build().key()).isEqualTo("ip");
    }

    @Test
    void aBuiltPolicyIgnoresItsBuilder() {
        Policy policy = chat.refundOn("500").build();
        chat.limit("rate", "1/s")
                .cost("requests", 2)
                .plan(Plan.named("pro"))
                .customer("acme", Plan.standard())
                .refundOn("501");

        assertThat(policy.limits()).containsOnlyKeys("daily");
        assertThat(API.unwrap(policy).costs()).isEmpty();
        assertThat(policy.plans()).isEmpty();
        assertThat(API.unwrap(policy).plans().customers()).isEmpty();
        assertThat(API.unwrap(policy).refunds().test(501)).isFalse();
    }

    @Test
    void partsCanComeInAnyOrder() {
        Policy policy = Policy.named("chat")
                .customer("acme", Plan.named("PRO"))
                .plan(Plan.named("Pro").withLimit("", "5 usd/day"))
                .cost("usd", 2)
                .limit("1 usd/day")
                .build();

        assertThat(policy.plans()).containsOnlyKeys("Pro");
        assertThat(API.unwrap(policy).plans().find("pRO"))
                .isSameAs(policy.plans().get("Pro"));
        assertThat(API.unwrap(policy).plans().find("gold")).isNull();
        assertThat(API.unwrap(policy).costs().get("usd").stored()).isEqualTo(2_000_000);
    }

    @Test
    void limitsAreNamedOnceAndFew() {
        refused(() -> chat.limit("1/s"), "needs a name for each");
        refused(() -> chat.limit("daily", "1/s"), "given twice");
        IntStream.range(1, 32).forEach(i -> chat.limit("l" + i, "1/s"));
        refused(() -> chat.limit("last", "1/s"), "more than 32");
    }

    @Test
    void aPlanMustFitTheLimits() {
        refused(() -> chat.plan(Plan.standard()), "cannot be the name of a plan");
        refused(
                () -> chat.plan(Plan.named("pro").withLimit("dialy", "5/day")).build(),
                "in the plan \"pro\": the policy has no limit named \"dialy\"; did you mean \"daily\"?");
    }

    @Test
    void aCustomersKeyIsNeverShown() {
        chat.customer("sk-12345", Plan.standard());
        assertThat(chat.build().toString()).doesNotContain("12345");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> chat.customer("sk-12345", Plan.standard()))
                .withMessage("a customer is given twice");
        chat.customer("sk-123456", Plan.standard().withLimit("daily", "5 tokens/day"));
        assertThatIllegalArgumentException()
                .isThrownBy(chat::build)
                .withMessageContaining("counts tokens")
                .withMessageNotContaining("12345");
    }

    @Test
    void aCustomersPlanMustExist() {
        refused(
                () -> chat.plan(Plan.named("pro"))
                        .customer("acme", Plan.named("por"))
                        .build(),
                "did you mean \"pro\"?");
    }

    @Test
    void everySourceIsCheckedAgainstTheResolvers() {
        Policy policy = chat.key("a")
                .cost("requests", "b")
                .planSource("c")
                .billingDay("d")
                .build();

        API.unwrap(policy).checkResolvers(Set.of("a", "b", "c", "d"));
        refused(() -> API.unwrap(policy).checkResolvers(Set.of("b", "c", "d")), "\"a\" is neither");
        refused(() -> API.unwrap(policy).checkResolvers(Set.of("a", "c", "d")), "\"b\" is neither");
        refused(() -> API.unwrap(policy).checkResolvers(Set.of("a", "b", "d")), "\"c\" is neither");
        refused(() -> API.unwrap(policy).checkResolvers(Set.of("a", "b", "c")), "\"d\" is neither");
    }

    @Test
    void aPlanIsAValueWithAnyName() {
        Plan plan = Plan.named("Gold (2024)")
                .withLimit("daily", "1/day")
                .withLimit("daily", "10k/day")
                .withBillingDay(31);

        assertThat(plan)
                .isEqualTo(Plan.named("Gold (2024)").withBillingDay(31).withLimit("daily", "10,000 per day"))
                .hasSameHashCodeAs(plan.withBillingDay(31))
                .isNotEqualTo(plan.withBillingDay(30));
        assertThat(Plan.standard().name()).isEmpty();
        refused(() -> Plan.named(" "), "blank");
        refused(() -> plan.withBillingDay(0), "from 1 to 31");
    }

    @Test
    void theFirstBackoffNeverPassesTheLongest() {
        assertThat(Retry.defaults().withBackoff(Duration.ofSeconds(10)).maxBackoff())
                .hasSeconds(10);
        assertThat(Retry.defaults().withMaxBackoff(Duration.ofMillis(50)).backoff())
                .hasMillis(50);
        refused(() -> Retry.defaults().withDeadline(Duration.ZERO), "from 1 millisecond");
    }

    @Test
    void aWebhookShowsNeitherItsUrlNorItsSecret() {
        Webhook hook = Webhook.to(URI.create("https://example.com/T0KEN"))
                .withSecret("s3cret")
                .withFormat(Webhook.Format.FEISHU);

        assertThat(hook).hasToString("signed feishu webhook").isNotEqualTo(hook.withSecret("other"));
    }
}
