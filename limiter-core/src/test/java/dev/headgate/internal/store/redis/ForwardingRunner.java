package dev.headgate.internal.store.redis;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A real runner, for a test to step in front of. */
class ForwardingRunner implements ScriptRunner {
    private final ScriptRunner real;

    ForwardingRunner(ScriptRunner real) {
        this.real = real;
    }

    @Override
    public CompletableFuture<byte[]> run(String script, List<String> keys, byte[] argument) {
        return real.run(script, keys, argument);
    }

    @Override
    public boolean clustered() {
        return real.clustered();
    }

    @Override
    public int slot(String key) {
        return real.slot(key);
    }

    @Override
    public String shard(String key) {
        return real.shard(key);
    }

    @Override
    public void metReadOnly() {
        real.metReadOnly();
    }

    @Override
    public void close() {
        real.close();
    }
}
