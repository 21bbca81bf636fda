package dev.headgate.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.Supplier;

/** Random text for the parsers. */
final class Fuzz {
    private Fuzz() {}

    static String text(Random random, int mostPieces, String... pieces) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(mostPieces + 1); left > 0; left--) {
            text.append(pieces[random.nextInt(pieces.length)]);
        }
        return text.toString();
    }

    /** Null if the text is refused, which must be with a message of the parser's own, on one line. */
    static <T> T orNull(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException refused) {
            assertThat(refused).isExactlyInstanceOf(IllegalArgumentException.class);
            assertThat(refused.getMessage()).isNotBlank().doesNotContain("\n");
            return null;
        }
    }
}
