package dev.headgate.internal.annotation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.headgate.internal.model.PropertyPath;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What limiting needs to know of a method, read once: its names, its parameters and what it overrides. */
final class LimitedMethod {
    private static final Logger LOG = LoggerFactory.getLogger(LimitedMethod.class);
    private static final int MAX_NAME_PART = 32;

    private final Class<?> receiver;
    private final Class<?> owner;
    private final String name;
    private final List<Class<?>> parameterTypes;
    private final List<List<Class<?>>> bridgedTypes;
    private final boolean overridable;
    private final boolean intercepted;
    private final List<String> parameterNames;
    private final Map<String, Integer> positions = new HashMap<>();
    private final ResultKind result;
    private volatile boolean warned;
    private volatile boolean warnedOfResult;

    private LimitedMethod(Class<?> receiver, Class<?> owner, Method method, @Nullable List<String> parameterNames) {
        this.receiver = receiver;
        this.owner = owner;
        this.name = method.getName();
        this.result = ResultKind.of(method);
        this.parameterTypes = List.of(method.getParameterTypes());
        this.overridable = !Modifier.isStatic(method.getModifiers()) && !Modifier.isPrivate(method.getModifiers());
        this.bridgedTypes = Arrays.stream(method.getDeclaringClass().getDeclaredMethods())
                .filter(other -> other.isBridge() && other.getName().equals(method.getName()))
                .map(bridge -> List.<Class<?>>of(bridge.getParameterTypes()))
                .filter(types -> accepts(types, List.of(method.getParameterTypes())))
                .toList();
        this.intercepted = parameterNames != null;
        this.parameterNames = parameterNames == null ? List.of() : parameterNames;
        for (int i = 0; intercepted && i < parameterTypes.size(); i++) {
            positions.put(Integer.toString(i), i);
        }
        for (int i = 0; i < this.parameterNames.size(); i++) {
            positions.put(this.parameterNames.get(i), i);
        }
    }

    static LimitedMethod intercepted(Method method, String @Nullable [] debugNames) {
        Class<?> owner = method.getDeclaringClass();
        return new LimitedMethod(owner, owner, method, parameterNames(method, debugNames));
    }

    /** A method that handles requests for a {@code receiver}, under annotations that were found in {@code owner}. */
    static LimitedMethod handler(Class<?> receiver, Class<?> owner, Method method) {
        return new LimitedMethod(receiver, owner, method, null);
    }

    private static List<String> parameterNames(Method method, String @Nullable [] debugNames) {
        Parameter[] parameters = method.getParameters();
        List<String> reflected =
                Arrays.stream(parameters).map(Parameter::getName).toList();
        if (Arrays.stream(parameters).allMatch(Parameter::isNamePresent)) {
            return reflected;
        }
        // Where the class file has no names, reflection and AspectJ both make up arg0, arg1...
        boolean real = debugNames != null
                && debugNames.length == parameters.length
                && !Arrays.asList(debugNames).equals(reflected);
        return real ? List.of(debugNames) : List.of();
    }

    /** The inherited method that the compiler wrote this bridge to make public, else the method itself. */
    static Method behindBridge(Method method) {
        Class<?> type = method.getDeclaringClass().getSuperclass();
        for (; method.isBridge() && type != null; type = type.getSuperclass()) {
            for (Method inherited : type.getDeclaredMethods()) {
                if (!inherited.isBridge()
                        && !Modifier.isPublic(type.getModifiers())
                        && inherited.getName().equals(method.getName())
                        && Arrays.equals(inherited.getParameterTypes(), method.getParameterTypes())) {
                    return inherited;
                }
            }
        }
        return method;
    }

    /**
     * The name of the method's {@code index}th limit if it chooses none, such as {@code Sms.send-1c291ca3}. It names
     * counters in Redis, so a change to this spelling resets them.
     */
    String policyName(int index) {
        CRC32 hash = new CRC32();
        hash.update(signature(Class::getName).getBytes(UTF_8));
        String type = owner.isAnonymousClass() ? "anonymous" : owner.getSimpleName();
        return namePart(type) + "." + namePart(name) + "-" + HexFormat.of().toHexDigits((int) hash.getValue())
                + (index == 0 ? "" : "-" + (index + 1));
    }

    private static String namePart(String identifier) {
        String plain = identifier.replaceAll("[^A-Za-z0-9_]", "_");
        return plain.substring(0, Math.min(plain.length(), MAX_NAME_PART));
    }

    private String signature(Function<Class<?>, String> typeName) {
        return owner.getName() + "." + name
                + parameterTypes.stream().map(typeName).collect(joining(", ", "(", ")"));
    }

    /** The position of the parameter with this name or number, or -1. */
    int position(String parameter) {
        return positions.getOrDefault(parameter, -1);
    }

    /** The position of the parameter that a name such as {@code order.customer.id} starts with. */
    int requirePosition(String reader, String name) {
        PropertyPath path = PropertyPath.parse(name);
        int position = position(path.root());
        String problem = position < 0 ? whyMissing() : path.whyNeverIn(parameterTypes.get(position));
        if (problem != null) {
            throw new IllegalArgumentException(reader + " names arg:" + name + ", but " + problem);
        }
        return position;
    }

    /** Logs, once, that a cost, plan or resolver read an argument in vain. It may have another source to go on with. */
    void warnOfMissing(String parameter) {
        warnOfMissing(parameter, whyMissing());
    }

    void warnOfMissing(String name, String why) {
        if (!warned) {
            warned = true;
            LOG.warn("@RateLimited on {}: its policy reads arg:{}, but {}", this, name, why);
        }
    }

    /** Logs, once, that a method whose work outlasts its call is being limited as a plain one. */
    void warnUnlessPlain() {
        if (result != ResultKind.PLAIN && !warnedOfResult) {
            warnedOfResult = true;
            LOG.warn(
                    "@RateLimited on {} is applied as if the method's work ended when it returns or first suspends: it gives up its slots then and waits on its thread, and a woven suspend function that is not open pays again when it resumes. {}",
                    this,
                    result == ResultKind.MONO || result == ResultKind.FLUX
                            ? "Declare its result as Mono or Flux, and weave it with the current limiter-aspect"
                            : "Call it through the proxy of a Spring bean, with kotlinx-coroutines-reactor on the class path, or return a Mono or Flux");
        }
    }

    private String whyMissing() {
        if (!intercepted) {
            return "the filter does not see a servlet's arguments; use header:, query: or attribute:";
        } else if (parameterTypes.isEmpty()) {
            return "the method has no parameters";
        } else if (parameterNames.isEmpty()) {
            return "the class was compiled without parameter names; compile it with -parameters, or give a position"
                    + " from arg:0 to arg:" + (parameterTypes.size() - 1);
        }
        return "the method's parameters are " + String.join(", ", parameterNames);
    }

    /** False for a servlet's handler, whose limits the filter applies before it runs. */
    boolean isIntercepted() {
        return intercepted;
    }

    boolean isSameAs(LimitedMethod other) {
        return owner == other.owner && name.equals(other.name) && parameterTypes.equals(other.parameterTypes);
    }

    boolean overrides(LimitedMethod other) {
        return owner != other.owner
                && other.overridable
                && name.equals(other.name)
                && other.owner.isAssignableFrom(owner)
                && (parameterTypes.equals(other.parameterTypes) || bridgedTypes.contains(other.parameterTypes));
    }

    /**
     * Whether the other method is this handler, or another of the same object that takes the request and response, as
     * {@code service} does before {@code doGet}, and {@code doGet} does when {@code doPost} calls it.
     */
    boolean handsRequestTo(LimitedMethod other) {
        return other.owner.isAssignableFrom(receiver)
                && (accepts(other.parameterTypes, parameterTypes) || accepts(parameterTypes, other.parameterTypes));
    }

    private static boolean accepts(List<Class<?>> wide, List<Class<?>> narrow) {
        return wide.size() == narrow.size()
                && IntStream.range(0, wide.size()).allMatch(i -> wide.get(i).isAssignableFrom(narrow.get(i)));
    }

    IllegalStateException cannotWork(String reason) {
        return new IllegalStateException("@RateLimited on " + this + ": " + reason);
    }

    IllegalStateException cannotWork(IllegalArgumentException cause) {
        return new IllegalStateException("@RateLimited on " + this + ": " + cause.getMessage(), cause);
    }

    @Override
    public String toString() {
        return signature(Class::getSimpleName);
    }
}
