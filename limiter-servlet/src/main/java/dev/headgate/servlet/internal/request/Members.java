package dev.headgate.servlet.internal.request;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the members of a container's objects by name, since an application often cannot load their classes. A member
 * that is missing, is closed to us or throws gives null.
 *
 * <p>The caches are maps of ours: a {@code ClassValue} would have the container's classes hold the application's loader.
 */
final class Members {
    private record Name(Class<?> type, String member) {}

    private static final Map<Name, Optional<Method>> GETTERS = new ConcurrentHashMap<>();
    private static final Map<Name, Optional<Field>> FIELDS = new ConcurrentHashMap<>();

    private static final Map<Name, Optional<Method>> LOOKUPS = new ConcurrentHashMap<>();
    private static final Map<Name, Boolean> SUBTYPES = new ConcurrentHashMap<>();

    private Members() {}

    /** Calls each getter on what the one before returned. */
    static @Nullable Object get(@Nullable Object start, String... getters) {
        Object value = start;
        for (String name : getters) {
            if (value == null) {
                return null;
            }
            Optional<Method> getter = GETTERS.computeIfAbsent(new Name(value.getClass(), name), Members::method);
            try {
                value = getter.isPresent() ? getter.get().invoke(value) : null;
            } catch (ReflectiveOperationException e) {
                return null;
            }
        }
        return value;
    }

    /** Calls a method that takes one string. */
    static @Nullable Object call(Object target, String name, String argument) {
        Optional<Method> lookup =
                LOOKUPS.computeIfAbsent(new Name(target.getClass(), name), key -> method(key, String.class));
        try {
            return lookup.isPresent() ? lookup.get().invoke(target, argument) : null;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** The elements of the array or collection that the getters lead to, or none. */
    static List<?> all(@Nullable Object start, String... getters) {
        Object value = get(start, getters);
        if (value instanceof Object[] array) {
            return Arrays.asList(array);
        }
        return value instanceof Collection<?> collection ? List.copyOf(collection) : List.of();
    }

    static @Nullable Object read(@Nullable Object target, String name) {
        Field field = field(target, name);
        try {
            return field == null ? null : field.get(target);
        } catch (IllegalAccessException e) {
            return null;
        }
    }

    /** False if the field could not be set. */
    static boolean write(@Nullable Object target, String name, Object value) {
        Field field = field(target, name);
        try {
            if (field != null) {
                field.set(target, value);
            }
            return field != null;
        } catch (IllegalAccessException | IllegalArgumentException e) {
            return false;
        }
    }

    /** Whether the object is of the class with this name, or of a subclass. */
    static boolean isA(Object target, String className) {
        return SUBTYPES.computeIfAbsent(
                new Name(target.getClass(), className),
                key -> supertypes(key.type()).anyMatch(type -> type.getName().equals(key.member())));
    }

    private static @Nullable Field field(@Nullable Object target, String name) {
        return target == null
                ? null
                : FIELDS.computeIfAbsent(new Name(target.getClass(), name), Members::declaredField)
                        .orElse(null);
    }

    private static Optional<Field> declaredField(Name name) {
        try {
            return supertypes(name.type())
                    .flatMap(type -> Stream.of(type.getDeclaredFields()))
                    .filter(field -> field.getName().equals(name.member()) && field.trySetAccessible())
                    .findFirst();
        } catch (LinkageError | SecurityException e) {
            return Optional.empty();
        }
    }

    /** On the module path, a method of a class that is not exported can be called only through a type that is. */
    private static Optional<Method> method(Name name, Class<?>... parameters) {
        try {
            return supertypes(name.type())
                    .flatMap(type -> Stream.of(type.getMethods()))
                    .filter(method -> method.getName().equals(name.member())
                            && Arrays.equals(method.getParameterTypes(), parameters)
                            && method.trySetAccessible())
                    .findFirst();
        } catch (LinkageError | SecurityException e) {
            return Optional.empty();
        }
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        Stream<Class<?>> direct =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), direct.flatMap(Members::supertypes));
    }
}
