package dev.headgate.internal.http;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * An IP address as 128 bits, read from text without ever asking DNS.
 *
 * <p>Each address has one value: IPv4 is held as {@code ::ffff:a.b.c.d}, however it was written (plain, mapped or
 * behind the NAT64 prefix). Forms that libraries disagree on, such as {@code 010.1.1.1} and {@code 127.1}, are not
 * addresses.
 */
public record IpAddress(long high, long low) {
    private static final long MAPPED = 0xffffL << 32;
    private static final long NAT64_HIGH = 0x0064_ff9b_0000_0000L;
    private static final int GROUPS = 8;
    private static final int MAX_ENDPOINT_LENGTH = 128;

    /** Reads an address that may have brackets, a zone and a port, as proxies write it. Null if it is none. */
    public static @Nullable IpAddress parseEndpoint(String text) {
        if (text.length() > MAX_ENDPOINT_LENGTH) {
            return null;
        }
        if (text.startsWith("[")) {
            int close = text.indexOf(']');
            boolean wellFormed = close > 0 && (close == text.length() - 1 || isPort(text, close + 1));
            return wellFormed ? parse(withoutZone(text.substring(1, close))) : null;
        }
        int colon = text.lastIndexOf(':');
        if (colon < 0) {
            return parse(text);
        }
        String host = withoutZone(text);
        int dot = host.indexOf('.');
        if (dot >= 0 && dot < host.lastIndexOf(':')) {
            return isPort(text, colon) ? parse(text.substring(0, colon)) : null;
        }
        IpAddress whole = parse(host);
        return whole == null && endsInBarePort(text, colon) ? parseV6(text.substring(0, colon)) : whole;
    }

    /** Some proxies put a port after IPv6 with no brackets. It shows as a ninth group, or as one of five digits. */
    private static boolean endsInBarePort(String text, int colon) {
        return isPort(text, colon) && (!text.contains("::") || text.length() - colon == 6);
    }

    /** Reads a bare address. Null if it is none. */
    public static @Nullable IpAddress parse(String text) {
        if (text.indexOf(':') >= 0) {
            return parseV6(text);
        }
        long bits = parseV4(text, 0);
        return bits < 0 ? null : new IpAddress(0, MAPPED | bits);
    }

    /** Reads a {@linkplain #client client's name}, which for IPv6 gives the first address of its prefix. */
    public static @Nullable IpAddress parseClient(String name) {
        int slash = name.indexOf('/');
        return parse(slash < 0 ? name : name.substring(0, slash));
    }

    private static String withoutZone(String text) {
        int percent = text.indexOf('%');
        return percent < 0 ? text : text.substring(0, percent);
    }

    /** Whether the rest is a colon and a port, which RFC 7239 lets a proxy hide behind an underscore. */
    private static boolean isPort(String text, int colon) {
        if (text.charAt(colon) != ':' || colon + 1 == text.length()) {
            return false;
        }
        if (text.charAt(colon + 1) == '_') {
            return true;
        }
        for (int i = colon + 1; i < text.length(); i++) {
            if (!isDigit(text.charAt(i))) {
                return false;
            }
        }
        return text.length() - colon <= 6;
    }

    /** The 32 bits of the dotted address that runs from {@code start} to the end, or -1. */
    private static long parseV4(String text, int start) {
        long bits = 0;
        int at = start;
        for (int part = 0; part < 4; part++) {
            if (part > 0 && !text.startsWith(".", at++)) {
                return -1;
            }
            int first = at;
            int value = 0;
            while (at < text.length() && at - first < 3 && isDigit(text.charAt(at))) {
                value = value * 10 + (text.charAt(at++) - '0');
            }
            if (at == first || value > 255 || (at - first > 1 && text.charAt(first) == '0')) {
                return -1;
            }
            bits = bits << 8 | value;
        }
        return at == text.length() ? bits : -1;
    }

    private static @Nullable IpAddress parseV6(String text) {
        int[] groups = new int[GROUPS];
        int count = 0;
        int gap = text.startsWith("::") ? 0 : -1;
        int at = gap == 0 ? 2 : 0;
        while (at < text.length()) {
            int first = at;
            while (at < text.length() && at - first < 4 && HexFormat.isHexDigit(text.charAt(at))) {
                at++;
            }
            if (text.startsWith(".", at)) {
                long bits = parseV4(text, first);
                if (bits < 0 || count > GROUPS - 2) {
                    return null;
                }
                groups[count++] = (int) (bits >>> 16);
                groups[count++] = (int) (bits & 0xffff);
                break;
            }
            if (at == first || count == GROUPS) {
                return null;
            }
            groups[count++] = HexFormat.fromHexDigits(text, first, at);
            if (gap < 0 && text.startsWith("::", at)) {
                gap = count;
                at += 2;
            } else if (at < text.length() && (text.charAt(at++) != ':' || at == text.length())) {
                return null;
            }
        }
        if ((gap < 0) != (count == GROUPS)) {
            return null;
        }
        if (gap >= 0) {
            int zeros = GROUPS - count;
            System.arraycopy(groups, gap, groups, gap + zeros, count - gap);
            Arrays.fill(groups, gap, gap + zeros, 0);
        }
        long high = 0;
        long low = 0;
        for (int i = 0; i < GROUPS / 2; i++) {
            high = high << 16 | groups[i];
            low = low << 16 | groups[i + GROUPS / 2];
        }
        return high == NAT64_HIGH && low >>> 32 == 0 ? new IpAddress(0, MAPPED | low) : new IpAddress(high, low);
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    /** Whether this is an IPv4 address. */
    boolean isV4() {
        return high == 0 && low >>> 32 == MAPPED >>> 32;
    }

    /** This address with all but the first {@code bits} of its 128 cleared. */
    IpAddress prefix(int bits) {
        return new IpAddress(high & leadingOnes(bits), low & leadingOnes(bits - Long.SIZE));
    }

    private static long leadingOnes(int bits) {
        return bits <= 0 ? 0 : -1L << (Long.SIZE - Math.min(bits, Long.SIZE));
    }

    /** The name of the client at this address: {@code 192.0.2.7}, or for IPv6, {@code 2001:db8:0:1:0:0:0:0/64}. */
    public String client(int ipv6Prefix) {
        return isV4() ? toString() : prefix(ipv6Prefix).toV6String() + "/" + ipv6Prefix;
    }

    @Override
    public String toString() {
        if (isV4()) {
            return (low >>> 24 & 0xff) + "." + (low >>> 16 & 0xff) + "." + (low >>> 8 & 0xff) + "." + (low & 0xff);
        }
        return toV6String();
    }

    private String toV6String() {
        StringBuilder text = new StringBuilder(39);
        for (int i = 0; i < GROUPS; i++) {
            long half = i < GROUPS / 2 ? high : low;
            text.append(i == 0 ? "" : ":").append(Long.toHexString(half >>> (48 - 16 * (i % 4)) & 0xffff));
        }
        return text.toString();
    }
}
