package dev.headgate.spring;

import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Imports the filters only where the servlet API is there, which in a WebFlux application it is not. A condition would
 * come too late: Spring first reads the class's annotations, and they name that API's enum.
 */
final class ServletImports implements ImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata importing) {
        return ClassUtils.isPresent("jakarta.servlet.DispatcherType", ServletImports.class.getClassLoader())
                ? new String[] {WebConfiguration.class.getName()}
                : new String[0];
    }
}
