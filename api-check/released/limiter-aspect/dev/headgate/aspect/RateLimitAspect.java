package dev.headgate.aspect;

public final class RateLimitAspect {
    RateLimitAspect() {}
    public Object aroundStage(org.aspectj.lang.ProceedingJoinPoint call) throws Throwable { throw null; }
    public static dev.headgate.aspect.RateLimitAspect aspectOf() { throw null; }
    public void begin(org.aspectj.lang.JoinPoint call) { throw null; }
    public void begin0(org.aspectj.lang.JoinPoint.StaticPart method, Object target) { throw null; }
    public void begin1(org.aspectj.lang.JoinPoint.StaticPart method, Object target, Object first) { throw null; }
    public void begin2(org.aspectj.lang.JoinPoint.StaticPart method, Object target, Object first, Object second) { throw null; }
    public void begin3(org.aspectj.lang.JoinPoint.StaticPart method, Object target, Object first, Object second, Object third) { throw null; }
    public static boolean hasAspect() { throw null; }
    public void returned(Object result) { throw null; }
    public Object returnedStage(Object result) { throw null; }
    public void threw() { throw null; }
}
