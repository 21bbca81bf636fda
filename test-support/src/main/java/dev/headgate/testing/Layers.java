package dev.headgate.testing;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds where a module's classes depart from the order of its packages. Each method lists what it finds. */
public final class Layers {
    private final JavaClasses classes;
    private final String root;
    private final String internal;

    /** The classes that were compiled with this one, which is in the module's root package. */
    public Layers(Class<?> api) {
        this.classes = new ClassFileImporter()
                .importUrl(api.getProtectionDomain().getCodeSource().getLocation());
        this.root = api.getPackageName();
        this.internal = root + ".internal.";
    }

    public JavaClasses classes() {
        return classes;
    }

    /** The internal packages, without the part of their names that they share. */
    public List<String> packages() {
        return internalClasses().map(this::layer).distinct().toList();
    }

    /** References from an internal package to one that comes before it in the list. */
    public List<String> upwardReferences(List<String> topDown) {
        return internalClasses()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> isInternal(use.getTargetClass())
                        && topDown.indexOf(layer(use.getTargetClass())) < topDown.indexOf(layer(use.getOriginClass())))
                .map(Dependency::getDescription)
                .toList();
    }

    /** Groups of more than so many internal top-level classes, each of which can reach all of the others. */
    public List<Set<String>> circlesOfMoreThan(int size) {
        Map<String, Set<String>> uses = new HashMap<>();
        internalClasses()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> isInternal(use.getTargetClass()))
                .forEach(use -> uses.computeIfAbsent(topLevel(use.getOriginClass()), first -> new HashSet<>())
                        .add(topLevel(use.getTargetClass())));
        Map<String, Set<String>> reached = new HashMap<>();
        uses.keySet().forEach(name -> reached.put(name, reachable(name, uses)));
        return reached.entrySet().stream()
                .<Set<String>>map(from -> new TreeSet<>(from.getValue().stream()
                        .filter(to -> reached.getOrDefault(to, Set.of()).contains(from.getKey()))
                        .toList()))
                .filter(circle -> circle.size() > size)
                .distinct()
                .toList();
    }

    private static Set<String> reachable(String start, Map<String, Set<String>> uses) {
        Set<String> seen = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(List.of(start));
        while (!next.isEmpty()) {
            uses.getOrDefault(next.pop(), Set.of()).stream().filter(seen::add).forEach(next::push);
        }
        return seen;
    }

    public List<String> packagesOfMoreThan(int size) {
        return topLevelClasses()
                .filter(this::isInternal)
                .collect(groupingBy(this::layer, counting()))
                .entrySet()
                .stream()
                .filter(layer -> layer.getValue() > size)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The classes in the root package that are not public. */
    public List<String> hiddenInRoot() {
        return topLevelClasses()
                .filter(type -> type.getPackageName().equals(root)
                        && !type.getModifiers().contains(JavaModifier.PUBLIC))
                .map(JavaClass::getSimpleName)
                .toList();
    }

    public List<String> simpleNames() {
        return topLevelClasses().map(JavaClass::getSimpleName).toList();
    }

    private Stream<JavaClass> topLevelClasses() {
        return classes.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"));
    }

    private Stream<JavaClass> internalClasses() {
        return classes.stream().filter(this::isInternal);
    }

    private boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(internal);
    }

    private String layer(JavaClass type) {
        return type.getPackageName().substring(internal.length());
    }

    private static String topLevel(JavaClass type) {
        return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
    }
}
