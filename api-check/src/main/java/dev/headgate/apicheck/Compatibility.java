package dev.headgate.apicheck;

import static java.util.stream.Collectors.joining;

import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiField;
import japicmp.model.JApiHasAccessModifier;
import japicmp.model.JApiMethod;
import japicmp.model.JApiParameter;
import java.io.IOException;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;

/**
 * Finds the changes that break the source or the binary of a program written against a released library.
 *
 * <p>The verdict is japicmp's, except that a new annotation element with a default is no break. The breaks that japicmp
 * does not look for are added here, and are those reported in lower case.
 */
final class Compatibility {
    private final List<String> breaks = new ArrayList<>();

    private Compatibility() {}

    /** A line for each break. It throws if a supertype is missing, since inherited members would go unchecked. */
    static List<String> breaks(Library released, Library current) throws IOException {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(released.classPath());
        options.setNewClassPath(current.classPath());

        Compatibility check = new Compatibility();
        for (JApiClass type : new JarArchiveComparator(options).compare(released.archive(), current.archive())) {
            Optional<CtClass> before = type.getOldClass();
            if (before.isPresent()) {
                check.type(type, before.get());
                if (!current.exports(before.get().getPackageName())) {
                    check.add(before.get().getPackageName(), "no longer exported");
                }
            }
        }
        return check.breaks.stream().distinct().sorted().toList();
    }

    static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static boolean wasNotHidden(JApiHasAccessModifier member) {
        return member.getAccessModifier()
                .getOldModifier()
                .map(access -> access == AccessModifier.PUBLIC || access == AccessModifier.PROTECTED)
                .orElse(true);
    }

    private static boolean isSealed(CtClass type) {
        return !type.isEnum() && type.getClassFile2().getAttribute("PermittedSubclasses") != null;
    }

    private void type(JApiClass type, CtClass before) {
        String name = type.getFullyQualifiedName();
        addVerdict(name, type);
        if (type.getNewClass().isEmpty()) {
            return;
        }
        if (isSealed(type.getNewClass().get()) && !isSealed(before)) {
            add(name, "now sealed");
        }
        addVerdict(name, type.getSuperclass());
        type.getInterfaces().forEach(implemented -> addVerdict(name, implemented));
        type.getConstructors().stream()
                .filter(Compatibility::wasNotHidden)
                .forEach(constructor -> callable(name + parameters(constructor), constructor));
        type.getFields().stream()
                .filter(Compatibility::wasNotHidden)
                .forEach(field -> field(name + "." + field.getName(), field));
        for (JApiMethod method :
                type.getMethods().stream().filter(Compatibility::wasNotHidden).toList()) {
            String member = name + "." + method.getName() + parameters(method);
            addVerdict(member, method.getReturnType());
            if (before.isAnnotation()) {
                element(member, method);
            } else {
                callable(member, method);
            }
        }
        if (before.isAnnotation()) {
            annotation(name, before, type.getNewClass().get());
        }
    }

    private void callable(String name, JApiBehavior callable) {
        addVerdict(name, callable);
        callable.getParameters().forEach(parameter -> addVerdict(name, parameter));
    }

    private void field(String name, JApiField field) {
        addVerdict(name, field);
        field.getNewFieldOptional().ifPresent(after -> {
            if (field.getChangeStatus() == JApiChangeStatus.NEW && Modifier.isEnum(after.getModifiers())) {
                add(name, "new enum constant");
            }
            // A compiled program holds a copy of the old value.
            field.getOldFieldOptional()
                    .filter(before -> before.getConstantValue() != null)
                    .filter(before -> !Objects.equals(before.getConstantValue(), after.getConstantValue()))
                    .ifPresent(before -> add(name, "constant changed"));
        });
    }

    private void element(String name, JApiMethod element) {
        boolean hasDefault =
                element.getNewMethod().filter(Compatibility::hasDefault).isPresent();
        if (element.getOldMethod().isEmpty()) {
            if (!hasDefault) {
                add(name, "new element without a default");
            }
            return;
        }
        addVerdict(name, element);
        if (hasDefault(element.getOldMethod().get()) && element.getNewMethod().isPresent() && !hasDefault) {
            add(name, "default removed");
        }
        // A compiled program holds no copy of a default, so a new one would change what it does.
        if (hasDefault
                && hasDefault(element.getOldMethod().get())
                && !defaultOf(element.getOldMethod().get())
                        .equals(defaultOf(element.getNewMethod().get()))) {
            add(name, "default changed");
        }
    }

    private static String defaultOf(CtMethod element) {
        return ((AnnotationDefaultAttribute) element.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag))
                .getDefaultValue()
                .toString();
    }

    private static boolean hasDefault(CtMethod element) {
        return element.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag) != null;
    }

    private void annotation(String name, CtClass before, CtClass after) {
        if (retention(after).compareTo(retention(before)) < 0) {
            add(name, "retention shortened");
        }
        Optional<List<?>> oldTargets = targets(before);
        if (targets(after)
                .filter(now -> oldTargets.filter(now::containsAll).isEmpty())
                .isPresent()) {
            add(name, "target removed");
        }
        if (before.hasAnnotation(Repeatable.class) && !after.hasAnnotation(Repeatable.class)) {
            add(name, "no longer repeatable");
        }
    }

    private static RetentionPolicy retention(CtClass type) {
        return find(type, Retention.class).map(Retention::value).orElse(RetentionPolicy.CLASS);
    }

    /** Empty if the annotation may stand on any declaration. */
    private static Optional<List<?>> targets(CtClass type) {
        return find(type, Target.class).map(target -> List.of(target.value()));
    }

    private static <A> Optional<A> find(CtClass type, Class<A> annotation) {
        try {
            return Optional.ofNullable(annotation.cast(type.getAnnotation(annotation)));
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private void addVerdict(String name, JApiCompatibility part) {
        part.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> add(name, change.getType().name()));
    }

    private void add(String name, String change) {
        breaks.add(name + ": " + change);
    }

    private static String parameters(JApiBehavior member) {
        return member.getParameters().stream().map(JApiParameter::getType).collect(joining(", ", "(", ")"));
    }
}
