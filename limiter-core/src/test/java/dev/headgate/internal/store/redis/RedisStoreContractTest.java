package dev.headgate.internal.store.redis;

import dev.headgate.internal.store.AlgorithmContract;
import dev.headgate.internal.store.CalendarContract;
import dev.headgate.internal.store.FirstUseContract;
import dev.headgate.internal.store.LockoutContract;
import dev.headgate.internal.store.Timeline;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(RedisClientKind.class)
class RedisStoreContractTest implements AlgorithmContract, CalendarContract, FirstUseContract, LockoutContract {
    private static ClockedRedis redis;

    @Parameter
    RedisClientKind client;

    @BeforeParameterizedClassInvocation
    static void start(RedisClientKind client) {
        redis = new ClockedRedis(client);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        redis.close();
    }

    @Override
    public int logEntries() {
        return ClockedRedis.LOG_ENTRIES;
    }

    @Override
    public Timeline timeline() {
        return new Timeline(redis, redis.clock);
    }
}
