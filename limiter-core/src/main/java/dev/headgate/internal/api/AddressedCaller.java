package dev.headgate.internal.api;

import dev.headgate.Caller;
import dev.headgate.internal.http.IpAddress;
import org.jspecify.annotations.Nullable;

/** A caller whose whole address is known, where {@link Caller#ip()} gives only the prefix of an IPv6 client. */
public interface AddressedCaller extends Caller {
    @Nullable
    IpAddress address();

    /** As much of any caller's address as is known. */
    static @Nullable IpAddress addressOf(Caller caller) {
        if (caller instanceof AddressedCaller addressed) {
            return addressed.address();
        }
        String client = caller.ip();
        return client == null ? null : IpAddress.parseClient(client);
    }
}
