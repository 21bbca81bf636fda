package dev.headgate.internal.store.redis;

/**
 * This node's estimate of Redis's clock, which owes nothing to this node's time of day.
 *
 * <p>Redis read its clock between the sending of a call and the reply, so each reply bounds the offset from both sides.
 * The estimate moves only as far as those bounds force it to: a slow reply, whose bounds are wide, leaves it alone.
 */
final class RedisClock {
    private volatile long offsetMicros = Long.MIN_VALUE;

    /** What Redis's clock shows at this time on the node's ticker. */
    long at(long localMicros) {
        long offset = offsetMicros;
        return offset == Long.MIN_VALUE ? 0 : localMicros + offset;
    }

    synchronized void learn(long redisMicros, long sentMicros, long receivedMicros) {
        offsetMicros = Math.min(redisMicros - sentMicros, Math.max(redisMicros - receivedMicros, offsetMicros));
    }
}
