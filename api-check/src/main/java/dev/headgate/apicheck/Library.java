package dev.headgate.apicheck;

import japicmp.cmp.JApiCmpArchive;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import javassist.Modifier;
import javassist.bytecode.ClassFile;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** One version of a library: its public classes outside the packages named {@code internal}, and what they need to load. */
final class Library {
    private final Map<String, byte[]> classes = new TreeMap<>();
    private final List<String> classPath = new ArrayList<>();
    private @Nullable ModuleDescriptor module;

    private Library() {}

    /** Reads a jar or a folder of classes. */
    static Library read(Path location, List<String> dependencies) throws IOException {
        Library library = new Library();
        library.classPath.add(location.toString());
        library.classPath.addAll(dependencies);
        if (Files.isDirectory(location)) {
            library.addClasses(location);
        } else {
            try (FileSystem jar = FileSystems.newFileSystem(location)) {
                library.addClasses(jar.getPath("/"));
            }
        }
        return library;
    }

    /** Compiles a folder of sources into {@code output}. It fails if they name a class that is missing. */
    static Library compile(Path sources, Path output, List<String> dependencies) throws IOException {
        Files.createDirectories(output);
        List<String> options =
                List.of("-proc:none", "-d", output.toString(), "-cp", String.join(File.pathSeparator, dependencies));
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StringWriter errors = new StringWriter();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            var units = files.getJavaFileObjectsFromPaths(filesIn(sources, ".java"));
            if (!javac.getTask(errors, files, null, options, null, units).call()) {
                throw new IllegalStateException(sources + " does not compile:\n" + errors);
            }
        }
        return read(output, dependencies);
    }

    static List<Path> filesIn(Path folder, String suffix) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> path.toString().endsWith(suffix)).toList();
        }
    }

    private void addClasses(Path root) throws IOException {
        for (Path file : filesIn(root, ".class")) {
            String name = root.relativize(file)
                    .toString()
                    .replaceFirst("\\.class$", "")
                    .replace(root.getFileSystem().getSeparator(), ".");
            if (name.equals("module-info")) {
                module = ModuleDescriptor.read(ByteBuffer.wrap(Files.readAllBytes(file)));
            } else if (!name.contains(".internal.") && isPublic(file)) {
                classes.put(name, Files.readAllBytes(file));
            }
        }
    }

    /** Whether this class and those around it are public. A class file marks a protected class as public. */
    private static boolean isPublic(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)))) {
            if (!Modifier.isPublic(new ClassFile(in).getAccessFlags())) {
                return false;
            }
        }
        String name = file.getFileName().toString();
        int nesting = name.lastIndexOf('$');
        return nesting < 0 || isPublic(file.resolveSibling(name.substring(0, nesting) + ".class"));
    }

    Set<String> classNames() {
        return classes.keySet();
    }

    /** The library itself, then its dependencies. */
    List<String> classPath() {
        return classPath;
    }

    /** Whether any module may use the package. A library without a descriptor exports all of its packages. */
    boolean exports(String packageName) {
        return module == null
                || module.exports().stream()
                        .anyMatch(export ->
                                !export.isQualified() && export.source().equals(packageName));
    }

    JApiCmpArchive archive() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream jar = new JarOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> type : classes.entrySet()) {
                jar.putNextEntry(new JarEntry(type.getKey().replace('.', '/') + ".class"));
                jar.write(type.getValue());
            }
        }
        return new JApiCmpArchive(bytes.toByteArray(), "unversioned", classPath.get(0));
    }
}
