package dev.headgate.internal.store.memory;

/**
 * The entries of a sliding log, oldest first, in about five bytes each.
 *
 * <p>An entry is two numbers: its expiry less that of the entry before, and its weight. A number takes seven bits a byte,
 * and only its last byte has the top bit clear, so the entries can be walked in both directions. They fill
 * {@code bytes[head..tail)}, and a large array is always more than a quarter full.
 */
final class LogEntries {
    private static final byte[] NONE = {};
    private static final int SMALL_BYTES = 64;
    private static final int BITS = 7;
    private static final int MORE = 1 << BITS;

    private byte[] bytes = NONE;
    private int head;
    private int tail;
    private int size;

    /** What the first entry's expiry is counted from. */
    private long base;

    private long lastExpiry;

    boolean isEmpty() {
        return size == 0;
    }

    int size() {
        return size;
    }

    int heapBytes() {
        return bytes.length;
    }

    long firstExpiry() {
        return base + read(head);
    }

    long firstWeight() {
        return read(after(head));
    }

    long lastExpiry() {
        return lastExpiry;
    }

    void setFirstWeight(long weight) {
        replace(after(head), after(after(head)), weight);
    }

    void addLast(long expiry, long weight) {
        if (size == 0) {
            base = expiry;
            lastExpiry = expiry;
        }
        replace(tail, tail, expiry - lastExpiry);
        replace(tail, tail, weight);
        lastExpiry = expiry;
        size++;
    }

    /** Returns the entry's weight. */
    long removeFirst() {
        long weight = firstWeight();
        base = firstExpiry();
        head = after(after(head));
        removed();
        return weight;
    }

    /** Returns the entry's weight. */
    long removeLast() {
        long weight = read(before(tail));
        tail = before(before(tail));
        lastExpiry -= read(tail);
        removed();
        return weight;
    }

    /** The expiry by which entries of this much weight have gone, or else the last. */
    long expiryOf(long weight) {
        long expiry = base;
        long left = weight;
        for (int at = head; at < tail && left > 0; at = after(at)) {
            expiry += read(at);
            at = after(at);
            left -= read(at);
        }
        return expiry;
    }

    /** Takes up to an amount off the entry with this expiry, if there is one, and returns how much that was. */
    long reduce(long expiry, long amount) {
        int end = tail;
        long found = lastExpiry;
        while (end > head && found > expiry) {
            end = before(before(end));
            found -= read(end);
        }
        if (end == head || found != expiry) {
            return 0;
        }
        long weight = read(before(end));
        if (amount < weight) {
            replace(before(end), end, weight - amount);
            return amount;
        }
        if (end == tail) {
            return removeLast();
        }
        int start = before(before(end));
        replace(start, after(end), read(start) + read(end));
        removed();
        return weight;
    }

    void clear() {
        bytes = NONE;
        head = 0;
        tail = 0;
        size = 0;
    }

    private void removed() {
        size--;
        if (bytes.length > SMALL_BYTES && tail - head <= bytes.length / 4) {
            repack(0);
        }
    }

    private long read(int at) {
        long number = 0;
        for (int shift = 0; ; shift += BITS) {
            byte part = bytes[at++];
            number |= (long) (part & (MORE - 1)) << shift;
            if (part >= 0) {
                return number;
            }
        }
    }

    /** Where the number that begins here ends. */
    private int after(int start) {
        int at = start;
        while (bytes[at] < 0) {
            at++;
        }
        return at + 1;
    }

    /** Where the number that ends here begins. */
    private int before(int end) {
        int at = end - 1;
        while (at > head && bytes[at - 1] < 0) {
            at--;
        }
        return at;
    }

    /** Puts one number in the place of {@code bytes[from..to)}. */
    private void replace(int from, int to, long number) {
        int length = (Long.SIZE - Long.numberOfLeadingZeros(number | 1) + BITS - 1) / BITS;
        int growth = length - (to - from);
        int moved = tail + growth > bytes.length ? repack(growth) : 0;
        int at = from - moved;
        if (growth != 0) {
            System.arraycopy(bytes, to - moved, bytes, at + length, tail - (to - moved));
            tail += growth;
        }
        long left = number;
        for (int i = 1; i < length; i++, left >>>= BITS) {
            bytes[at++] = (byte) (left | MORE);
        }
        bytes[at] = (byte) left;
    }

    /** Moves the entries to the start of an array with a quarter to spare, and returns how far they moved. */
    private int repack(int growth) {
        int used = tail - head;
        int needed = used + growth;
        int wanted = (needed + needed / 4 + 15) & ~7;
        boolean fits = bytes.length >= needed + needed / 8 && bytes.length <= 2 * wanted;
        byte[] packed = fits ? bytes : new byte[wanted];
        System.arraycopy(bytes, head, packed, 0, used);
        int moved = head;
        bytes = packed;
        head = 0;
        tail = used;
        return moved;
    }
}
