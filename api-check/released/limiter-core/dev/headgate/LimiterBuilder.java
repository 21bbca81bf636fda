package dev.headgate;

public final class LimiterBuilder {
    LimiterBuilder() {}
    public dev.headgate.Limiter build() { throw null; }
    public dev.headgate.LimiterBuilder config(java.net.URL resource) { throw null; }
    public dev.headgate.LimiterBuilder config(java.nio.file.Path file) { throw null; }
    public dev.headgate.LimiterBuilder http(dev.headgate.HttpSettings settings) { throw null; }
    public dev.headgate.LimiterBuilder listener(dev.headgate.LimiterListener listener) { throw null; }
    public dev.headgate.LimiterBuilder maxKeys(int maxKeys) { throw null; }
    public dev.headgate.LimiterBuilder maxWaiting(int calls) { throw null; }
    public dev.headgate.LimiterBuilder nodes(int nodes) { throw null; }
    public dev.headgate.LimiterBuilder overrides(String source, java.util.Map<String, ?> settings) { throw null; }
    public dev.headgate.LimiterBuilder planResolver(String name, java.util.function.Function<String, dev.headgate.Plan> lookup) { throw null; }
    public dev.headgate.LimiterBuilder planResolver(String name, java.util.function.Function<String, dev.headgate.Plan> lookup, java.time.Duration keepFor, java.time.Duration timeout) { throw null; }
    public dev.headgate.LimiterBuilder policy(dev.headgate.Policy policy) { throw null; }
    public dev.headgate.LimiterBuilder redisConfig(java.nio.file.Path redissonFile) { throw null; }
    public dev.headgate.LimiterBuilder redisPrefix(String prefix) { throw null; }
    public dev.headgate.LimiterBuilder redisTimeout(java.time.Duration timeout) { throw null; }
    public dev.headgate.LimiterBuilder redisUrl(String url) { throw null; }
    public dev.headgate.LimiterBuilder redisson(org.redisson.api.RedissonClient client) { throw null; }
    public dev.headgate.LimiterBuilder resolver(String name, java.util.function.Function<dev.headgate.Caller, ? extends Object> resolver) { throw null; }
    public dev.headgate.LimiterBuilder timeSource(java.time.InstantSource timeSource) { throw null; }
    public dev.headgate.LimiterBuilder webhook(dev.headgate.Webhook webhook) { throw null; }
    public dev.headgate.LimiterBuilder zone(java.time.ZoneId zone) { throw null; }
}
