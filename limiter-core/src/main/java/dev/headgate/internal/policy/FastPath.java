package dev.headgate.internal.policy;

import dev.headgate.Permit;

/** Decides a call that costs one request on one bucket, as the usual way would, with less work. */
public interface FastPath {
    /** The source is one of the policy's {@linkplain KeyExtractor#sources() sources}. */
    Permit take(int source, String key);
}
