package dev.headgate.apicheck;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javassist.ClassPool;
import javassist.NotFoundException;

/**
 * Writes a library's public and protected declarations as Java sources with no behaviour. Of annotations, it keeps
 * those that the JDK defines.
 */
final class Stubs {
    private static final Pattern BARE_WILDCARD = Pattern.compile("\\?(?=[,>])");
    private static final Pattern COMPILED_WILDCARD = Pattern.compile("\\*|\\+Ljava/lang/Object;");

    private final ClassPool classFiles = new ClassPool(true);

    private Stubs() {}

    /** Replaces the sources in {@code folder} with a file for each public top-level type. */
    static void write(Library library, Path folder) throws IOException {
        for (Path old : Library.filesIn(Files.createDirectories(folder), ".java")) {
            Files.delete(old);
        }
        List<URL> urls = new ArrayList<>();
        for (String entry : library.classPath()) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Stubs stubs = new Stubs();
            stubs.classFiles.insertClassPath(library.classPath().get(0));
            for (String name : library.classNames()) {
                if (!name.contains("$")) {
                    Class<?> type = loader.loadClass(name);
                    Path file = folder.resolve(name.replace('.', '/') + ".java");
                    Files.createDirectories(file.getParent());
                    Files.writeString(file, "package " + type.getPackageName() + ";\n\n" + stubs.type(type));
                }
            }
        } catch (ClassNotFoundException | NotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private String type(Class<?> type) {
        if (type.isSealed() && !type.isEnum()) {
            throw new IllegalStateException(type + " is sealed, and Stubs cannot write a permits clause");
        }
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .filter(parent -> !Compatibility.isVisible(parent.getModifiers())
                        || parent.getName().contains(".internal."))
                .findAny()
                .ifPresent(parent -> {
                    throw new IllegalStateException(
                            type + " inherits from " + parent + ", which is no API and gets no stub");
                });
        List<String> members = new ArrayList<>();
        if (type.isEnum()) {
            members.add(Arrays.stream(type.getFields())
                    .filter(Field::isEnumConstant)
                    .map(Field::getName)
                    .collect(joining(",\n", "", ";")));
        }
        visible(type.getDeclaredFields())
                .filter(field -> !field.isEnumConstant())
                .map(this::field)
                .sorted()
                .forEach(members::add);
        List<String> constructors = visible(type.getDeclaredConstructors())
                .map(Stubs::constructor)
                .sorted()
                .toList();
        members.addAll(constructors);
        if (constructors.isEmpty() && !type.isInterface() && !type.isEnum() && !type.isRecord()) {
            members.add(type.getSimpleName() + "() {}");
        }
        visible(type.getDeclaredMethods())
                .filter(method -> !isImplicitInEnum(method))
                .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
                .map(this::method)
                .forEach(members::add);
        Arrays.stream(type.getDeclaredClasses())
                .filter(nested -> Compatibility.isVisible(nested.getModifiers()))
                .sorted(Comparator.comparing(Class::getName))
                .map(this::type)
                .forEach(members::add);
        return Arrays.stream(type.getDeclaredAnnotations())
                        .filter(annotation ->
                                annotation.annotationType().getName().startsWith("java."))
                        .map(annotation -> literal(annotation) + "\n")
                        .collect(joining())
                + heading(type) + " {\n"
                + members.stream().map(member -> member.indent(4)).collect(joining()) + "}\n";
    }

    private static String heading(Class<?> type) {
        String name = type.getSimpleName() + typeParameters(type.getTypeParameters());
        String access = modifiers(type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED));
        if (type.isAnnotation()) {
            return access + "@interface " + name;
        }
        String interfaces =
                list(type.isInterface() ? " extends " : " implements ", type.getGenericInterfaces(), Stubs::name, "");
        if (type.isInterface() || type.isEnum()) {
            return access + (type.isEnum() ? "enum " : "interface ") + name + interfaces;
        }
        if (type.isRecord()) {
            return access + "record " + name + "("
                    + list(
                            "",
                            type.getRecordComponents(),
                            part -> name(part.getGenericType()) + " " + part.getName(),
                            "")
                    + ")" + interfaces;
        }
        String superclass = type.getSuperclass() == Object.class ? "" : " extends " + name(type.getGenericSuperclass());
        return modifiers(type.getModifiers()) + "class " + name + superclass + interfaces;
    }

    private String field(Field field) {
        String declaration = modifiers(field.getModifiers()) + name(field.getGenericType()) + " " + field.getName();
        if (!Modifier.isFinal(field.getModifiers())) {
            return declaration + ";";
        }
        try {
            // Reflection cannot tell a constant from a value that an initialiser computes.
            Object constant = classFiles
                    .get(field.getDeclaringClass().getName())
                    .getDeclaredField(field.getName())
                    .getConstantValue();
            String cast = "(" + name(field.getGenericType()) + ") ";
            return declaration + " = "
                    + (constant == null
                            ? cast + "(Object) null"
                            : (field.getType() == char.class ? cast : "") + literal(constant))
                    + ";";
        } catch (NotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String constructor(Constructor<?> constructor) {
        return signature(constructor, constructor.getDeclaringClass().getSimpleName()) + " { throw null; }";
    }

    private String method(Method method) {
        String signature =
                withBounds(method, signature(method, name(method.getGenericReturnType()) + " " + method.getName()));
        if (method.getDefaultValue() != null) {
            return signature + " default " + literal(method.getDefaultValue()) + ";";
        }
        boolean bodiless = (method.getModifiers() & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0;
        return (method.isDefault() ? "default " : "") + signature + (bodiless ? ";" : " { throw null; }");
    }

    /** Reflection gives {@code ?} for {@code ? extends Object}, and japicmp tells the two apart. */
    private String withBounds(Method method, String declaration) {
        String descriptor = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .toMethodDescriptorString();
        try {
            String generic = classFiles
                    .get(method.getDeclaringClass().getName())
                    .getMethod(method.getName(), descriptor)
                    .getGenericSignature();
            if (generic == null) {
                return declaration;
            }
            String inSourceOrder = generic.replaceFirst("(\\(.*\\))(.*)", "$2$1");
            Iterator<MatchResult> compiled =
                    COMPILED_WILDCARD.matcher(inSourceOrder).results().iterator();
            return BARE_WILDCARD
                    .matcher(declaration)
                    .replaceAll(bare -> compiled.next().group().equals("*") ? "?" : "? extends Object");
        } catch (NotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String signature(Executable member, String typeAndName) {
        String parameters =
                list("", member.getParameters(), each -> name(each.getParameterizedType()) + " " + each.getName(), "");
        int implied =
                member.getDeclaringClass().isInterface() ? Modifier.PUBLIC | Modifier.ABSTRACT : Modifier.SYNCHRONIZED;
        return modifiers(member.getModifiers() & Modifier.methodModifiers() & ~implied)
                + (typeParameters(member.getTypeParameters()) + " " + typeAndName).strip()
                + "(" + (member.isVarArgs() ? parameters.replaceFirst("\\[]( \\w+)$", "...$1") : parameters) + ")"
                + list(" throws ", member.getGenericExceptionTypes(), Stubs::name, "");
    }

    private static String typeParameters(TypeVariable<?>[] variables) {
        return list(
                "<",
                variables,
                variable -> {
                    String bounds =
                            Arrays.stream(variable.getBounds()).map(Stubs::name).collect(joining(" & "));
                    return variable.getName() + (bounds.equals("Object") ? "" : " extends " + bounds);
                },
                ">");
    }

    private static String literal(Object value) {
        if (value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> literal(Array.get(value, i)))
                    .collect(joining(", ", "{", "}"));
        } else if (value instanceof Annotation annotation) {
            Method[] elements = annotation.annotationType().getDeclaredMethods();
            Arrays.sort(elements, Comparator.comparing(Method::getName));
            return "@" + name(annotation.annotationType())
                    + list(
                            "(",
                            elements,
                            element -> element.getName() + " = " + literal(valueOf(annotation, element)),
                            ")");
        } else if (value instanceof Enum<?> constant) {
            return name(constant.getDeclaringClass()) + "." + constant.name();
        } else if (value instanceof Class<?> type) {
            return name(type) + ".class";
        } else if (value instanceof String text) {
            return '"'
                    + text.replaceAll("[\\\\\"]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r")
                    + '"';
        } else if (value instanceof Character character) {
            return Integer.toString(character);
        }
        return value + (value instanceof Long ? "L" : value instanceof Float ? "F" : "");
    }

    private static Object valueOf(Annotation annotation, Method element) {
        try {
            return Objects.requireNonNull(element.invoke(annotation));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static boolean isImplicitInEnum(Method method) {
        return method.getDeclaringClass().isEnum()
                && method.toString().matches(".*\\.(values\\(\\)|valueOf\\(java.lang.String\\))");
    }

    private static <M extends Member> Stream<M> visible(M[] members) {
        return Arrays.stream(members)
                .filter(member -> Compatibility.isVisible(member.getModifiers()) && !member.isSynthetic());
    }

    private static String modifiers(int modifiers) {
        return modifiers == 0 ? "" : Modifier.toString(modifiers) + " ";
    }

    private static String name(Type type) {
        return type.getTypeName().replace('$', '.').replaceAll("\\bjava\\.lang\\.(?=[A-Z])", "");
    }

    private static <T> String list(String before, T[] items, Function<T, String> text, String after) {
        return items.length == 0 ? "" : Arrays.stream(items).map(text).collect(joining(", ", before, after));
    }
}
