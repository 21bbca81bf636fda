package dev.headgate.internal.policy;

import dev.headgate.Caller;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The alternatives from which one policy reads a cost, a plan, a billing day or a priority. Each is one source. */
final class ValueSource {
    private final KeyExpression expression;
    private final SourceExtractor extractor;
    private final List<MissingSources.Watch> watches;

    ValueSource(KeyExpression expression, SourceExtractor extractor, MissingSources missing, String effect) {
        this.expression = expression.bind(extractor.resolverNames());
        this.extractor = extractor;
        this.watches = expression
                .sources()
                .map(source -> missing.watch(source.toString(), effect))
                .toList();
    }

    int size() {
        return watches.size();
    }

    Source source(int index) {
        return expression.alternatives().get(index).get(0);
    }

    @Nullable
    Object read(int index, Caller caller) {
        Object value = extractor.read(source(index), caller);
        watches.get(index).note(caller, value != null);
        return value;
    }

    /** The value of the first alternative that is present. */
    @Nullable
    Object first(Caller caller) {
        Object value = null;
        for (int i = 0; value == null && i < size(); i++) {
            value = read(i, caller);
        }
        return value;
    }
}
