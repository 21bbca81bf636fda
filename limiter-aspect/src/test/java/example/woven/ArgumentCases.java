package example.woven;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.Policy;
import dev.headgate.RateLimited;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArgumentCases extends Cases {
    @SuppressWarnings("ArrayRecordComponent") // Its toString() prints the identity of the array.
    record Account(String region, byte[] id) {}

    @Override
    Policy[] policies() {
        return new Policy[] {
            Policy.named("upload")
                    .key("arg:user")
                    .limit("100 bytes/h")
                    .cost("bytes", "arg:size")
                    .build()
        };
    }

    @RateLimited(limit = 1, window = "1h", key = "arg:value | global")
    void by(Object value) {}

    @Test
    void equalValuesMeetOneCounter() {
        List<Supplier<Object>> values = List.of(
                () -> "text",
                () -> 1_000L,
                () -> new int[] {1, 2},
                () -> new Account("eu", new byte[] {1}),
                () -> new Account("eu", new byte[] {2}),
                () -> Optional.of(new char[] {'x'}),
                () -> List.of("a,b"),
                () -> List.of("a", "b"),
                () -> null);
        assertThat(values)
                .allSatisfy(value -> assertThat(granted(() -> by(value.get()))).isEqualTo(1));
        assertThat(List.of(runs(() -> by(new BigDecimal("1.5"))), runs(() -> by(new BigDecimal("1.50")))))
                .containsExactly(true, false);
    }

    @Test
    void anObjectThatPrintsItsIdentityIsNoKey() {
        assertThatIllegalStateException()
                .isThrownBy(() -> by(new Object()))
                .withMessageContainingAll("ArgumentCases.by(Object)", "arg:value", "toString()");
    }

    @RateLimited(limit = 1, window = "1h", key = "arg:team + arg:3")
    void joined(String team, double ignored, boolean flag, int seat) {}

    @Test
    void argumentsJoinByNameAndPosition() {
        assertThat(granted(() -> joined("a", 1, true, 1))).isEqualTo(1);
        assertThat(granted(() -> joined("a", 2, false, 1))).isZero();
        assertThat(granted(() -> joined("a", 1, true, 2))).isEqualTo(1);
    }

    @RateLimited(limit = 2, window = "1h", key = "arg:tags")
    void tagged(String note, long size, String... tags) {}

    @Test
    void nullsPrimitivesAndVarargsPassThrough() {
        assertThat(granted(() -> tagged(null, 1, "a", "b"))).isEqualTo(2);
        assertThat(granted(() -> tagged("note", 2, "a", "b"))).isZero();
        assertThat(granted(() -> tagged(null, 1))).isEqualTo(2);
    }

    @RateLimited(policy = "upload")
    void upload(String user, int size) {}

    @Test
    void aPolicyReadsItsKeyAndCostFromArguments() {
        assertThat(List.of(granted(() -> upload("a", 30)), granted(() -> upload("b", 50))))
                .containsExactly(3, 2);
    }

    public static class Customer {
        public final Map<String, List<String>> tags = Map.of("region", List.of("eu"));
        private final long id;

        Customer(long id) {
            this.id = id;
        }

        public long getId() {
            return id;
        }
    }

    enum Kind {
        SINGLE,
        BULK
    }

    record Order(Optional<Customer> customer, Kind kind) {
        Order(long customer, Kind kind) {
            this(Optional.of(new Customer(customer)), kind);
        }
    }

    @RateLimited(limit = 2, window = "1h", key = "arg:order.customer.id + arg:0.customer.tags.region.0")
    void place(Order order) {}

    @Test
    void aKeyCanBeAPropertyOfAnArgument() {
        assertThat(Stream.of(
                                new Order(1, Kind.BULK),
                                new Order(1, Kind.SINGLE),
                                new Order(2, Kind.BULK),
                                new Order(Optional.empty(), Kind.BULK),
                                null)
                        .map(order -> granted(() -> place(order))))
                .as("the last two have no key, and share a counter")
                .containsExactly(2, 0, 2, 2, 0);
    }

    @RateLimited(limit = 1, window = "1h", when = "arg:order.kind = bulk", unless = "arg:urgent = true")
    void ship(Order order, boolean urgent) {}

    @Test
    void conditionsReadArguments() {
        assertThat(granted(() -> ship(new Order(1, Kind.BULK), false))).isEqualTo(1);
        assertThat(granted(() -> ship(new Order(1, Kind.BULK), true))).isEqualTo(20);
        assertThat(granted(() -> ship(new Order(1, Kind.SINGLE), false))).isEqualTo(20);
    }

    @RateLimited(limit = 1, window = "1h", when = "arg:order.knid = bulk")
    void misspelt(Order order) {}

    @RateLimited(policy = "upload", unless = "role:admin")
    void beside(String user, int size) {}

    @Test
    void aConditionThatCannotWorkIsAnError() {
        assertThatIllegalStateException()
                .isThrownBy(() -> misspelt(null))
                .withMessageContainingAll("a condition names arg:order.knid", "did you mean \"kind\"");
        assertThatIllegalStateException()
                .isThrownBy(() -> beside("a", 1))
                .withMessageContaining("together with unless");
    }
}
