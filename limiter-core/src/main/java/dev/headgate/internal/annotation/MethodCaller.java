package dev.headgate.internal.annotation;

import dev.headgate.Caller;
import org.jspecify.annotations.Nullable;

/**
 * The caller of a limited method: the request, if there is one, and the method's arguments. An argument that the key
 * names is given as {@linkplain ArgumentKey text}; any other is given as it is, for costs and resolvers.
 */
final class MethodCaller implements Caller {
    private final Caller request;
    private final LimitedMethod method;
    private final BoundLimit limit;
    private final @Nullable Object[] arguments;

    MethodCaller(Caller request, LimitedMethod method, BoundLimit limit, @Nullable Object[] arguments) {
        this.request = request;
        this.method = method;
        this.limit = limit;
        this.arguments = arguments;
    }

    @Override
    public @Nullable Object argument(String name) {
        int position = method.position(name);
        if (position < 0) {
            method.warnOfMissing(name);
            return null;
        }
        if (!limit.isKeyedBy(position)) {
            return arguments[position];
        }
        try {
            return ArgumentKey.of(arguments[position]);
        } catch (ArgumentKey.UnfitException e) {
            throw method.cannotWork("arg:" + name + " cannot be a key, since " + e.getMessage()
                    + "; pass an id, or register a resolver that reads the argument");
        }
    }

    @Override
    public @Nullable String ip() {
        return request.ip();
    }

    @Override
    public @Nullable String principal() {
        return request.principal();
    }

    @Override
    public @Nullable String header(String name) {
        return request.header(name);
    }

    @Override
    public @Nullable String query(String name) {
        return request.query(name);
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return request.pathVariable(name);
    }

    @Override
    public @Nullable Object attribute(String name) {
        return request.attribute(name);
    }
}
