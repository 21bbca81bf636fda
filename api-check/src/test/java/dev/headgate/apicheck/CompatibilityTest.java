package dev.headgate.apicheck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each released fixture goes through {@link Stubs}, as a real release does. */
class CompatibilityTest {
    private static final String EMPTY = "package p; public class A {}";

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', textBlock = """
            @interface A {}                      | @interface A { int n() default 1; }
            @interface A { int n(); }            | @interface A { int n() default 1; }
            class A { public @interface B {} }   | class A { public @interface B { String[] s() default {}; } }
            @Target(TYPE) @interface A {}        | @Target({TYPE, FIELD}) @interface A {}
            interface A {}                       | interface A { default void m() {} static void s() {} }
            class A {}                           | class A { public void m() {} public enum E { X } }
            class A { void m() {} int f; }       | class A {}
            class A { private A(int i) {} }      | class A { A(long l) {} }
            class A { enum E { X } }             | class A { enum E { X, Y } }
            enum A { X }                         | enum A { X; public static final A USUAL = X; }
            class A { static class B { public void m() {} } } | class A {}
            """)
    void letsThrough(String before, String after) throws IOException {
        assertThat(breaks(type(before), type(after))).isEmpty();
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            @interface A {}                       | @interface A { int n(); }             | p.A.n(): new element without a default
            @interface A {}                       | @interface A { int m() default 1; int n(); } | p.A.n(): new element without a default
            @interface A { int n() default 1; }   | @interface A { int n(); }             | p.A.n(): default removed
            @interface A { int n() default 1; }   | @interface A { int n() default 2; }   | p.A.n(): default changed
            @interface A { int n() default 1; }   | @interface A { int m() default 1; }   | p.A.n(): METHOD_REMOVED
            @interface A { int n() default 1; }   | @interface A { long n() default 1; }  | p.A.n(): METHOD_RETURN_TYPE_CHANGED
            @Target({TYPE, FIELD}) @interface A {} | @Target(TYPE) @interface A {}        | p.A: target removed
            @interface A {}                       | @Target(TYPE) @interface A {}         | p.A: target removed
            @Retention(RUNTIME) @interface A {}   | @interface A {}                       | p.A: retention shortened
            @Repeatable(A.L.class) @interface A { @interface L { A[] value(); } } | @interface A { @interface L { A[] value(); } } | p.A: no longer repeatable
            interface A {}                        | interface A { void m(); }             | p.A.m(): METHOD_ADDED_TO_INTERFACE
            interface A { default void m() {} }   | interface A { void m(); }             | p.A.m(): METHOD_NOW_ABSTRACT
            interface A {}                        | interface A extends Runnable {}       | p.A: METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE
            interface A {}                        | sealed interface A { record B() implements A {} } | p.A: now sealed
            class A { public void m(int i) {} }   | class A {}                            | p.A.m(int): METHOD_REMOVED
            class A { protected void m() {} }     | class A {}                            | p.A.m(): METHOD_REMOVED
            class A { public void m() {} }        | class A { void m() {} }               | p.A.m(): METHOD_LESS_ACCESSIBLE
            class A { public int f; }             | class A {}                            | p.A.f: FIELD_REMOVED
            class A {}                            | class A { public A(int i) {} }        | p.A(): CONSTRUCTOR_REMOVED
            class A { public class B {} }         | class A {}                            | p.A$B: CLASS_REMOVED
            class A { public interface B {} }     | class A { interface B {} }            | p.A$B: CLASS_REMOVED
            class A {}                            | final class A {}                      | p.A: CLASS_NOW_NOT_EXTENDABLE
            class A implements Cloneable {}       | class A {}                            | p.A: INTERFACE_REMOVED
            class A extends Exception {}          | class A {}                            | p.A: SUPERCLASS_REMOVED
            interface A { void m(); }             | interface A { void m() throws Exception; } | p.A.m(): METHOD_NOW_THROWS_CHECKED_EXCEPTION
            interface A { List<Long> m(); }       | interface A { List<String> m(); }     | p.A.m(): METHOD_RETURN_TYPE_GENERICS_CHANGED
            interface A { void m(List<Long> l); } | interface A { void m(List<String> l); } | p.A.m(java.util.List): METHOD_PARAMETER_GENERICS_CHANGED
            interface A { long N = 1; }           | interface A { long N = 2; }           | p.A.N: constant changed
            enum A { X }                          | enum A { X, Y }                       | p.A.Y: new enum constant
            enum A { X, Y }                       | enum A { X }                          | p.A.Y: FIELD_REMOVED
            """)
    void refuses(String before, String after, String expected) throws IOException {
        assertThat(breaks(type(before), type(after))).contains(expected);
    }

    @Test
    void internalPackagesAreNoApi() throws IOException {
        Map<String, String> before = Map.of(
                "A", EMPTY,
                "B", "package p.internal; public class B {}",
                "C", "package p.servlet.internal.http; public class C {}",
                "D", "package p.internals; public class D {}");

        assertThat(breaks(before, Map.of("A", EMPTY))).containsExactly("p.internals.D: CLASS_REMOVED");
    }

    @Test
    void aModuleMustExportTheReleasedPackagesToAll() throws IOException {
        Map<String, String> before = Map.of("A", EMPTY);

        assertThat(breaks(before, Map.of("A", EMPTY, "module-info", "module m { exports p; }")))
                .isEmpty();
        assertThat(breaks(before, Map.of("A", EMPTY, "module-info", "module m { exports p to java.sql; }")))
                .containsExactly("p: no longer exported");
    }

    @Test
    void aMissingDependencyFailsTheCheck() throws IOException {
        List<String> optional = compile(Map.of("Base", "package o; public class Base {}"), List.of())
                .classPath();
        Library library = compile(type("class A extends o.Base {}"), optional);
        Library alone = Library.read(Path.of(library.classPath().get(0)), List.of());
        Path stubs = folder.resolve("stubs");
        Stubs.write(compile(type("interface A { void m(o.Base base); }"), optional), stubs);

        assertThatThrownBy(() -> Compatibility.breaks(alone, alone)).hasMessageContaining("o.Base");
        assertThatThrownBy(() -> Library.compile(stubs, newFolder(), List.of())).hasMessageContaining("o.Base");
    }

    @Test
    void stubsDeclareWhatTheLibraryDoes() throws IOException {
        Library library = compile(type("""
                abstract class A<T extends Number & Comparable<T>> implements Comparable<A<T>> {
                    public static final String TEXT = "a\\"\\\\\\n";
                    public static final char LETTER = 'x';
                    public static final long COMPUTED = System.nanoTime();
                    protected A(int... numbers) throws java.io.IOException {}
                    public int compareTo(A<T> other) { return 0; }
                    protected abstract <X extends Exception> List<? super T>[] m(T value) throws X;
                    public abstract List<?> any(List<? extends Object> one, List<?> other);
                    public record R(int n, List<String> names) {}
                    public enum E { X, Y; public int n() { return 1; } }
                    public @interface N { E e() default E.X; Class<?>[] types() default int.class; float f() default 1; }
                }"""), List.of());
        Library stubs = stubsOf(library);

        assertThat(stubs.classNames()).isEqualTo(library.classNames());
        assertThat(Compatibility.breaks(stubs, library)).isEmpty();
        assertThat(Compatibility.breaks(library, stubs)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sealed interface A { record B() implements A {} }       | is sealed
            class A extends B {} class B { public void m() {} }     | inherits from class p.B
            """)
    void whatStubsCannotRecordIsRefused(String declaration, String reason) throws IOException {
        Library library = compile(type(declaration), List.of());

        assertThatThrownBy(() -> Stubs.write(library, newFolder())).hasMessageContaining(reason);
    }

    private static Map<String, String> type(String declaration) {
        return Map.of("A", """
                package p;
                import static java.lang.annotation.ElementType.*;
                import static java.lang.annotation.RetentionPolicy.*;
                import java.lang.annotation.*;
                import java.util.List;
                public\s""" + declaration);
    }

    private List<String> breaks(Map<String, String> before, Map<String, String> after) throws IOException {
        return Compatibility.breaks(stubsOf(compile(before, List.of())), compile(after, List.of()));
    }

    private Library stubsOf(Library library) throws IOException {
        Path stubs = newFolder();
        Stubs.write(library, stubs);
        return Library.compile(stubs, newFolder(), List.of());
    }

    private Library compile(Map<String, String> files, List<String> dependencies) throws IOException {
        Path sources = newFolder();
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(sources.resolve(file.getKey() + ".java"), file.getValue());
        }
        return Library.compile(sources, newFolder(), dependencies);
    }

    private Path newFolder() throws IOException {
        return Files.createTempDirectory(folder, "fixture");
    }
}
