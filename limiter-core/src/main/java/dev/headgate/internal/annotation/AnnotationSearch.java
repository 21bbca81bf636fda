package dev.headgate.internal.annotation;

import dev.headgate.RateLimited;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds {@link RateLimited} on an element, and on its annotations at any depth. Each annotation type is read once. */
final class AnnotationSearch {
    private final List<RateLimited> found = new ArrayList<>();
    private final Set<Class<?>> seen = new HashSet<>();

    private AnnotationSearch() {}

    static List<RateLimited> on(AnnotatedElement element) {
        AnnotationSearch search = new AnnotationSearch();
        search.visit(element);
        return search.found;
    }

    /** The superclasses and interfaces of a type that are annotated, nearest first. */
    static List<Class<?>> annotatedSupertypes(Class<?> type) {
        List<Class<?>> types = new ArrayList<>(List.of(type));
        for (int i = 0; i < types.size(); i++) {
            Class<?> superclass = types.get(i).getSuperclass();
            if (superclass != null) {
                types.add(superclass);
            }
            types.addAll(List.of(types.get(i).getInterfaces()));
        }
        return types.stream()
                .skip(1)
                .distinct()
                .filter(each -> !on(each).isEmpty())
                .toList();
    }

    private void visit(AnnotatedElement element) {
        found.addAll(List.of(element.getDeclaredAnnotationsByType(RateLimited.class)));
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            if (seen.add(annotation.annotationType())) {
                visit(annotation.annotationType());
            }
        }
    }
}
