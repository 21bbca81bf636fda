package dev.headgate.internal.store.redis;

import dev.headgate.internal.store.AlgorithmContract;
import dev.headgate.internal.store.CalendarContract;
import dev.headgate.internal.store.FirstUseContract;
import dev.headgate.internal.store.LockoutContract;
import dev.headgate.internal.store.Timeline;
import org.junit.jupiter.api.AfterAll;

class RedisStoreContractTest implements AlgorithmContract, CalendarContract, FirstUseContract, LockoutContract {
    private static final ClockedRedis REDIS = new ClockedRedis();

    @AfterAll
    static void stop() {
        REDIS.close();
    }

    @Override
    public int logEntries() {
        return ClockedRedis.LOG_ENTRIES;
    }

    @Override
    public Timeline timeline() {
        return new Timeline(REDIS, REDIS.clock);
    }
}
