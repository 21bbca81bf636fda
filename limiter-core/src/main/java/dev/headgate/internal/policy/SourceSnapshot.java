package dev.headgate.internal.policy;

import dev.headgate.Caller;
import dev.headgate.internal.api.AddressedCaller;
import dev.headgate.internal.http.IpAddress;
import dev.headgate.internal.model.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What some policies read of a caller, taken on the caller's own thread so that they can be applied on another. The
 * user and a resolver's answer often come from a thread-local. Only the body is still read from the caller.
 */
final class SourceSnapshot implements AddressedCaller {
    private final Caller caller;
    private final @Nullable IpAddress address;
    private final @Nullable String ip;
    private final Map<Source, Supplier<@Nullable Object>> values = new HashMap<>();

    SourceSnapshot(Caller caller, Stream<Source> sources, SourceExtractor extractor) {
        this.caller = caller;
        this.address = AddressedCaller.addressOf(caller);
        this.ip = caller.ip();
        sources.filter(source -> !source.readsBody() && extractor.planResolver(source) == null)
                .forEach(source -> values.computeIfAbsent(source, absent -> read(source, extractor)));
    }

    /** A source that fails does so when it is asked for, which a condition may yet prevent. */
    private Supplier<@Nullable Object> read(Source source, SourceExtractor extractor) {
        try {
            Object value = extractor.read(source, caller);
            return () -> value;
        } catch (RuntimeException e) {
            return () -> {
                throw e;
            };
        }
    }

    /** Null if the source was not taken. */
    @Nullable
    Supplier<@Nullable Object> valueOf(Source source) {
        return values.get(source);
    }

    @Override
    public @Nullable IpAddress address() {
        return address;
    }

    @Override
    public @Nullable String ip() {
        return ip;
    }

    @Override
    public @Nullable String formValue(String name) {
        return caller.formValue(name);
    }

    @Override
    public @Nullable Object jsonValue(String path) {
        return caller.jsonValue(path);
    }
}
