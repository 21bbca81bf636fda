package dev.headgate.testing;

import static java.util.stream.Collectors.joining;

import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Reads a module's public API from its sources, a line for each type and member. Internal packages are left out. */
@SupportedAnnotationTypes("*")
public final class PublicApi extends AbstractProcessor {
    private static final String UPDATE = "mvn -Dquick -Dtest=PublicApiTest -Dapi.update test";

    /** JDKs differ on which side of a package's name they print a type annotation, so the names are dropped. */
    private static final Pattern PACKAGE = Pattern.compile("\\b(?:[a-z]\\w*\\.)+(?=[A-Z@])");

    private final List<String> lines = new ArrayList<>();
    private final List<String> undocumented = new ArrayList<>();

    private PublicApi() {}

    /** Fails unless every member has Javadoc and the module's {@code api.txt} lists exactly those members. */
    public static void check(String module) throws IOException {
        Path folder = Docs.projectRoot().resolve(module);
        Path file = folder.resolve("api.txt");
        PublicApi api = read(folder.resolve("src/main/java"));
        if (Boolean.getBoolean("api.update")) {
            Files.writeString(file, String.join("\n", api.lines) + "\n");
        }
        List<String> listed = Files.readAllLines(file);
        String faults = Stream.of(
                        listed.stream()
                                .filter(line -> !api.lines.contains(line))
                                .map("removed: "::concat),
                        api.lines.stream()
                                .filter(line -> !listed.contains(line))
                                .map("added: "::concat),
                        api.undocumented.stream().map("no Javadoc: "::concat))
                .flatMap(group -> group)
                .collect(joining("\n"));
        if (!faults.isEmpty()) {
            throw new AssertionError(module + "/api.txt:\n" + faults + "\nTo accept a change, run: " + UPDATE);
        }
    }

    private static PublicApi read(Path sources) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
                Stream<Path> paths = Files.find(
                        sources,
                        32,
                        (path, about) -> about.isRegularFile()
                                && !path.endsWith("module-info.java")
                                && !sources.relativize(path).toString().contains("internal"))) {
            PublicApi api = new PublicApi();
            JavacTask task = (JavacTask) javac.getTask(
                    null, files, null, List.of("-proc:only"), null, files.getJavaFileObjectsFromPaths(paths.toList()));
            task.setProcessors(List.of(api));
            if (!task.call() || api.lines.isEmpty()) {
                throw new AssertionError("The compiler found no public API in " + sources);
            }
            return api;
        }
    }

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        ElementFilter.typesIn(round.getRootElements()).stream()
                .filter(type -> isVisible(type) && !type.toString().contains(".internal."))
                .sorted(Comparator.comparing(TypeElement::toString))
                .forEach(this::addType);
        return false;
    }

    private void addType(TypeElement type) {
        lines.add(line(type, type));
        type.getEnclosedElements().stream()
                .filter(member -> member instanceof ExecutableElement || member instanceof VariableElement)
                .filter(member -> isVisible(member) && member.getKind() != ElementKind.RECORD_COMPONENT)
                .map(member -> line(type, member))
                .sorted()
                .forEach(lines::add);
        ElementFilter.typesIn(type.getEnclosedElements()).stream()
                .filter(PublicApi::isVisible)
                .sorted(Comparator.comparing(TypeElement::toString))
                .forEach(this::addType);
    }

    private String line(TypeElement owner, Element element) {
        String modifiers = element.getModifiers().stream()
                .filter(modifier -> modifier != Modifier.PUBLIC && modifier != Modifier.SYNCHRONIZED)
                .map(modifier -> modifier + " ")
                .collect(joining());
        String line =
                owner + ": " + PACKAGE.matcher(modifiers + declaration(element)).replaceAll("");
        if (needsJavadoc(owner, element) && processingEnv.getElementUtils().getDocComment(element) == null) {
            undocumented.add(line);
        }
        return line;
    }

    /** An override inherits its comment, and the compiler writes the standard members of enums and records. */
    private boolean needsJavadoc(TypeElement owner, Element element) {
        boolean implicitOfRecord = owner.getKind() == ElementKind.RECORD
                && processingEnv.getElementUtils().getOrigin(element) == Elements.Origin.MANDATED;
        return element.getAnnotation(Override.class) == null
                && !implicitOfRecord
                && Trees.instance(processingEnv).getTree(element) != null;
    }

    private static boolean isVisible(Element element) {
        return element.getModifiers().contains(Modifier.PUBLIC)
                || element.getModifiers().contains(Modifier.PROTECTED);
    }

    private static String declaration(Element element) {
        if (element instanceof TypeElement type) {
            boolean extendsObject = type.getSuperclass().getKind() == TypeKind.NONE
                    || type.getSuperclass().toString().equals("java.lang.Object");
            return type.getKind()
                    + list(" <", typeParameters(type), ">")
                    + (extendsObject ? "" : " extends " + type.getSuperclass())
                    + list(" implements ", type.getInterfaces(), "");
        }
        if (element instanceof ExecutableElement method) {
            String parameters = list(
                    "", method.getParameters().stream().map(Element::asType).toList(), "");
            return list("<", typeParameters(method), "> ")
                    + (method.getKind() == ElementKind.CONSTRUCTOR
                            ? "new"
                            : method.getReturnType() + " " + method.getSimpleName())
                    + "(" + (method.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")"
                    + list(" throws ", method.getThrownTypes(), "")
                    + (method.getDefaultValue() == null ? "" : " default " + valueOf(method.getDefaultValue()));
        }
        Object constant = ((VariableElement) element).getConstantValue();
        return element.asType() + " " + element.getSimpleName() + (constant == null ? "" : " = " + constant);
    }

    private static Object valueOf(AnnotationValue given) {
        Object value = given.getValue();
        return value instanceof String text
                ? '"' + text + '"'
                : value instanceof List<?> all ? List.copyOf(all) : value;
    }

    private static List<String> typeParameters(Parameterizable element) {
        return element.getTypeParameters().stream()
                .map(parameter -> parameter + list(" extends ", parameter.getBounds(), ""))
                .toList();
    }

    private static String list(String before, List<?> items, String after) {
        return items.isEmpty() ? "" : items.stream().map(Object::toString).collect(joining(", ", before, after));
    }
}
