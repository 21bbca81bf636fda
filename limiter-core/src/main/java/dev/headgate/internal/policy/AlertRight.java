package dev.headgate.internal.policy;

import dev.headgate.internal.store.Meter;
import java.util.List;

/**
 * The counters that let one node raise one kind of alert about a limit. Each list has a meter for each of the policy's
 * sources.
 *
 * @param ofQuota one a window, for this quota. A reset or a grant clears it.
 * @param ofMinute one a minute, for this quota, whatever is cleared
 * @param ofLimit one a window, whatever the quota. Nodes of the first release know only this one.
 * @param wins counts how often {@code ofQuota} was won for any quota, which tells whether such a node took {@code ofLimit}
 */
public record AlertRight(List<Meter> ofQuota, List<Meter> ofMinute, List<Meter> ofLimit, List<Meter> wins) {}
