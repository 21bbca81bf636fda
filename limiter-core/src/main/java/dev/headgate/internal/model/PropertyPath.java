package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The name in {@code arg:order.customer.id}: an argument, and the way from it through getters, record components, public
 * fields, map entries and positions in lists.
 */
public record PropertyPath(String root, List<String> steps) {
    private static final Pattern POSITION = Pattern.compile("[0-9]{1,9}");
    private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu}.*)");

    /** Each a {@link Method} or a {@link Field}. */
    private static final ClassValue<Map<String, AccessibleObject>> PROPERTIES = new ClassValue<>() {
        @Override
        protected Map<String, AccessibleObject> computeValue(Class<?> type) {
            Map<String, AccessibleObject> properties = new TreeMap<>();
            addProperties(type, properties);
            return properties;
        }
    };

    public static PropertyPath parse(String name) {
        List<String> parts = List.of(name.split("\\.", -1));
        return new PropertyPath(parts.get(0), parts.subList(1, parts.size()));
    }

    /** A getter of a class that its module keeps closed may still be reached through a supertype. */
    private static void addProperties(Class<?> type, Map<String, AccessibleObject> properties) {
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                add(component.getName(), component.getAccessor(), properties);
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            Matcher getter = GETTER.matcher(method.getName());
            if (getter.matches()
                    && isPublicInstanceMember(method)
                    && !method.isBridge()
                    && method.getParameterCount() == 0
                    && method.getReturnType() != void.class) {
                String name = getter.group(1);
                add(name.substring(0, 1).toLowerCase(Locale.ROOT) + name.substring(1), method, properties);
                if (name.length() > 1 && Character.isUpperCase(name.charAt(1))) {
                    add(name, method, properties);
                }
            }
        }
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .filter(above -> above != Object.class)
                .forEach(above -> addProperties(above, properties));
        for (Field field : type.getDeclaredFields()) {
            if (isPublicInstanceMember(field)) {
                add(field.getName(), field, properties);
            }
        }
    }

    private static boolean isPublicInstanceMember(Member member) {
        return Modifier.isPublic(member.getModifiers()) && !Modifier.isStatic(member.getModifiers());
    }

    private static void add(String name, AccessibleObject member, Map<String, AccessibleObject> properties) {
        if (member.trySetAccessible()) {
            properties.putIfAbsent(name, member);
        }
    }

    /**
     * The value at the end of the way, or null if anything on it is null or absent. What a getter throws is passed on.
     *
     * @param onMissing is told why, if an object has no such property
     */
    public @Nullable Object read(@Nullable Object argument, Consumer<String> onMissing) {
        Object value = argument;
        for (String step : steps) {
            if (value instanceof Optional<?> optional) {
                value = optional.orElse(null);
            }
            if (value == null) {
                return null;
            }
            value = step(value, step, onMissing);
        }
        return value;
    }

    private static @Nullable Object step(Object value, String step, Consumer<String> onMissing) {
        if (value instanceof Map<?, ?> map) {
            return map.get(step);
        }
        if ((value instanceof List || value.getClass().isArray())
                && POSITION.matcher(step).matches()) {
            int index = Integer.parseInt(step);
            if (value instanceof List<?> list) {
                return index < list.size() ? list.get(index) : null;
            }
            return index < Array.getLength(value) ? Array.get(value, index) : null;
        }
        AccessibleObject property = PROPERTIES.get(value.getClass()).get(step);
        if (property == null) {
            onMissing.accept(lacks(value.getClass(), step));
            return null;
        }
        try {
            return property instanceof Method getter ? getter.invoke(value) : ((Field) property).get(value);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException thrown
                    ? thrown
                    : new IllegalStateException("cannot read the property " + step, e.getCause());
        } catch (IllegalAccessException e) {
            throw new LinkageError("the property was made accessible", e);
        }
    }

    /** Why no argument of this type has the path, or null if one may. A subclass may have what its class lacks. */
    public @Nullable String whyNeverIn(Class<?> argument) {
        Class<?> type = argument;
        for (String step : steps) {
            if (type == Optional.class
                    || type.isArray()
                    || Map.class.isAssignableFrom(type)
                    || List.class.isAssignableFrom(type)) {
                return null;
            }
            AccessibleObject property = PROPERTIES.get(type).get(step);
            if (property == null) {
                return Modifier.isFinal(type.getModifiers()) ? lacks(type, step) : null;
            }
            type = property instanceof Method getter ? getter.getReturnType() : ((Field) property).getType();
        }
        return null;
    }

    private static String lacks(Class<?> type, String step) {
        boolean closed = !type.getModule().isOpen(type.getPackageName(), PropertyPath.class.getModule())
                && !type.getName().startsWith("java.")
                && !type.isPrimitive();
        return type.getName() + " has no property " + Spelling.quote(step)
                + (closed
                        ? " that Headgate can read; have its module open the package"
                        : Spelling.suggest(step, PROPERTIES.get(type).keySet()));
    }

    @Override
    public String toString() {
        return steps.isEmpty() ? root : root + "." + String.join(".", steps);
    }
}
