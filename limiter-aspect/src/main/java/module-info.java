/** Applies {@code @RateLimited} to any method, through AspectJ weaving. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.headgate.aspect {
    requires transitive dev.headgate;
    // Woven classes call AspectJ's runtime.
    requires transitive org.aspectj.runtime;
    requires static org.jspecify;

    exports dev.headgate.aspect;

    // AspectJ and Spring AOP reflect on the aspect.
    opens dev.headgate.aspect;
}
