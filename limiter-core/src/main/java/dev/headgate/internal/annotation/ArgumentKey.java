package dev.headgate.internal.annotation;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Spells an argument as a key, so that equal values meet one counter on every node.
 *
 * <p>{@code toString()} alone will not do: an array, or an object that inherits it, prints its identity, also from
 * inside a record, a list or an {@code Optional}, and each call would get a fresh counter.
 */
final class ArgumentKey {
    private static final int MAX_DEPTH = 8;

    private static final ClassValue<Boolean> HAS_TO_STRING = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("toString").getDeclaringClass() != Object.class;
            } catch (NoSuchMethodException e) {
                throw new LinkageError("every class has toString()", e);
            }
        }
    };

    private static final ClassValue<List<Field>> RECORD_FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            try {
                for (RecordComponent component : type.getRecordComponents()) {
                    Field field = type.getDeclaredField(component.getName());
                    field.setAccessible(true);
                    fields.add(field);
                }
            } catch (NoSuchFieldException | InaccessibleObjectException e) {
                throw new UnfitException("the module of " + type.getName() + " does not open its package");
            }
            return List.copyOf(fields);
        }
    };

    /** Says why a value has no stable spelling, without repeating the value. */
    static final class UnfitException extends RuntimeException {
        UnfitException(String reason) {
            super(reason);
        }
    }

    private ArgumentKey() {}

    /** The value's spelling, or null if it is null or an empty optional. */
    static @Nullable String of(@Nullable Object value) {
        return value instanceof String text ? text : spell(value, 0);
    }

    private static @Nullable String spell(@Nullable Object value, int depth) {
        if (value == null) {
            return null;
        } else if (value instanceof BigDecimal number) {
            return number.stripTrailingZeros().toString();
        } else if (value instanceof Enum<?> constant) {
            return constant.name();
        } else if (value instanceof Principal principal) {
            return principal.getName();
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof char[] chars) {
            return new String(chars);
        } else if (value instanceof Optional<?> optional) {
            return spell(optional.orElse(null), depth);
        } else if (value.equals(OptionalInt.empty())
                || value.equals(OptionalLong.empty())
                || value.equals(OptionalDouble.empty())) {
            return null;
        }
        Collection<? extends @Nullable Object> parts = parts(value);
        if (parts != null) {
            return join(parts, /* ordered= */ !(value instanceof Set || value instanceof Map), depth);
        }
        if (!HAS_TO_STRING.get(value.getClass())) {
            throw new UnfitException(value.getClass().getName() + " has no toString() of its own");
        }
        return value.toString();
    }

    private static @Nullable Collection<? extends @Nullable Object> parts(Object value) {
        if (value instanceof Collection<?> collection) {
            return collection;
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet();
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return Arrays.asList(entry.getKey(), entry.getValue());
        } else if (value.getClass().isArray()) {
            List<@Nullable Object> elements = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) {
                elements.add(Array.get(value, i));
            }
            return elements;
        } else if (value instanceof Record) {
            List<@Nullable Object> components = new ArrayList<>();
            for (Field field : RECORD_FIELDS.get(value.getClass())) {
                try {
                    components.add(field.get(value));
                } catch (IllegalAccessException e) {
                    throw new LinkageError("the field was made accessible", e);
                }
            }
            return components;
        }
        return null;
    }

    /** Each part is led by its length, so that no two lists have one spelling. */
    private static String join(Collection<? extends @Nullable Object> parts, boolean ordered, int depth) {
        if (depth == MAX_DEPTH) {
            throw new UnfitException("it is nested more than " + MAX_DEPTH + " deep");
        }
        List<String> texts = new ArrayList<>(parts.size());
        for (Object part : parts) {
            String text = spell(part, depth + 1);
            texts.add(text == null ? "-" : text.length() + ":" + text);
        }
        if (!ordered) {
            texts.sort(null);
        }
        return "[" + String.join(",", texts) + "]";
    }
}
