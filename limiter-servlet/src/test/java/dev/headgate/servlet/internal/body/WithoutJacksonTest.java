package dev.headgate.servlet.internal.body;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.servlet.Site;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WithoutJacksonTest {
    /** Serves two requests under a policy with this key. */
    public static final class Application implements Function<String, List<Integer>> {
        @Override
        public List<Integer> apply(String key) {
            Site site = new Site();
            try (AutoCloseable stop = () -> site.afterEach(null)) {
                site.start("policies: { p: { match: /**, key: '" + key + "', limit: 1/h } }");
                return Stream.of("a", "b", "a")
                        .map(user -> site.post("/", Echo.FORM, "user=" + user).status())
                        .toList();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Loads the product anew, where Jackson cannot be found. */
    private static final class WithoutJackson extends ClassLoader {
        WithoutJackson() {
            super(WithoutJacksonTest.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("com.fasterxml.")) {
                throw new ClassNotFoundException(name);
            }
            Class<?> known = name.startsWith("dev.headgate.") ? findLoadedClass(name) : super.loadClass(name, resolve);
            if (known != null) {
                return known;
            }
            try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = Objects.requireNonNull(file, name).readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static List<Integer> serve(String key) throws Exception {
        Class<?> application = new WithoutJackson().loadClass(Application.class.getName());
        return ((Function<String, List<Integer>>) application.getConstructor().newInstance()).apply(key);
    }

    @Test
    void aRuleThatReadsJsonStopsStartUpAndNamesTheLibrary() {
        assertThatThrownBy(() -> serve("json:user"))
                .hasStackTraceContaining("needs com.fasterxml.jackson.core:jackson-core");
    }

    @Test
    void aFormNeedsNoLibrary() throws Exception {
        assertThat(serve("form:user")).containsExactly(200, 200, 429);
    }
}
