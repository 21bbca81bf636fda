package dev.headgate.internal.store.redisson;

import dev.headgate.internal.store.netty.ClientThreads;
import io.netty.util.HashedWheelTimer;
import java.lang.reflect.Field;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Redisson client that Headgate made. Its threads do not keep the JVM alive, and end before {@link #close} does. */
final class OwnClient {
    private static final Logger LOG = LoggerFactory.getLogger(OwnClient.class);
    private static final long CLOSE_MILLIS = 1_000;

    private final ClientThreads threads = new ClientThreads();
    private final ExecutorService executor =
            new ThreadPoolExecutor(0, 1, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    private final RedissonClient client;

    OwnClient(Config config) {
        config.setLazyInitialization(true);
        config.setExecutor(executor);
        config.setNettyExecutor(loop -> threads.newThread(loop).start());
        try {
            client = Redisson.create(config);
        } catch (RuntimeException e) {
            executor.shutdownNow();
            throw e;
        }
        adoptTimer();
    }

    /** Redisson has no setting for its timer's thread, which would keep a program that never closes us from ending. */
    private void adoptTimer() {
        try {
            Field worker = HashedWheelTimer.class.getDeclaredField("workerThread");
            worker.setAccessible(true);
            threads.adopt(
                    (Thread) worker.get(((Redisson) client).getServiceManager().getTimer()));
        } catch (ReflectiveOperationException | RuntimeException e) {
            LOG.info("Redisson's timer thread will keep this JVM alive until the limiter is closed: {}", e.toString());
        }
    }

    RedissonClient client() {
        return client;
    }

    void close() {
        client.shutdown(0, CLOSE_MILLIS, TimeUnit.MILLISECONDS);
        executor.shutdownNow();
        threads.awaitEnd(CLOSE_MILLIS);
    }
}
