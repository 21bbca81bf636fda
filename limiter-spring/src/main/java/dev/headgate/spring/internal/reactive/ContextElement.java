package dev.headgate.spring.internal.reactive;

import dev.headgate.internal.annotation.CallContext;
import dev.headgate.internal.annotation.CallScope;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;

/** Keeps a coroutine inside a limited method on whichever thread it resumes, so that {@code Permit.current()} works. */
final class ContextElement extends AbstractCoroutineContextElement implements ThreadContextElement<CallScope.Entry> {
    private static final CoroutineContext.Key<ContextElement> KEY = new CoroutineContext.Key<>() {};

    private final CallContext context;

    ContextElement(CallContext context) {
        super(KEY);
        this.context = context;
    }

    @Override
    public CallScope.Entry updateThreadContext(CoroutineContext coroutine) {
        return context.enter();
    }

    @Override
    public void restoreThreadContext(CoroutineContext coroutine, CallScope.Entry entry) {
        entry.close();
    }
}
