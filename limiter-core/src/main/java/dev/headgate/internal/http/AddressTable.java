package dev.headgate.internal.http;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Values by address range. The longest prefix wins. A look-up takes one step for each length of prefix in use. */
public final class AddressTable<T> {
    private final int ipv6Prefix;
    private final NavigableMap<Integer, Map<IpAddress, T>> v4 = new TreeMap<>(Comparator.reverseOrder());
    private final NavigableMap<Integer, Map<IpAddress, T>> v6 = new TreeMap<>(Comparator.reverseOrder());

    /** The addresses of one IPv6 client are not told apart, so a range inside one stands for all of it. */
    public AddressTable(int ipv6Prefix) {
        this.ipv6Prefix = ipv6Prefix;
    }

    public void put(AddressRange range, T value) {
        IpAddress network = range.network();
        int bits = network.isV4() ? range.bits() : Math.min(range.bits(), ipv6Prefix);
        (network.isV4() ? v4 : v6)
                .computeIfAbsent(bits, unused -> new HashMap<>())
                .put(network.prefix(bits), value);
    }

    /** The value for a client, as {@link IpAddress#client} names it. */
    public @Nullable T find(String client) {
        IpAddress address = v4.isEmpty() && v6.isEmpty() ? null : IpAddress.parseClient(client);
        if (address != null) {
            for (Map.Entry<Integer, Map<IpAddress, T>> level : (address.isV4() ? v4 : v6).entrySet()) {
                T value = level.getValue().get(address.prefix(level.getKey()));
                if (value != null) {
                    return value;
                }
            }
        }
        return null;
    }
}
