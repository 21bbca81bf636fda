package dev.headgate.spring;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/** Warns of a bean that calls a limited method of its own from one that has no limit. Its proxy never sees that call. */
final class SelfCalls extends ClassVisitor {
    private static final Logger LOG = LoggerFactory.getLogger(SelfCalls.class);

    private final Class<?> type;
    private final Set<String> limited;
    private final Set<String> calls = new TreeSet<>();

    private SelfCalls(Class<?> type, Set<String> limited) {
        super(SpringAsmInfo.ASM_VERSION);
        this.type = type;
        this.limited = limited;
    }

    static void warn(Class<?> bean) {
        Class<?> type = ClassUtils.getUserClass(bean);
        Set<String> limited = BeanLimits.of(type).methods().stream()
                .filter(each -> !each.woven())
                .map(each -> each.method().getName() + Type.getMethodDescriptor(each.method()))
                .collect(Collectors.toSet());
        // A bean that holds its own proxy calls through that, which looks the same in its class file.
        if (limited.isEmpty()
                || Arrays.stream(type.getDeclaredFields())
                        .anyMatch(field -> field.getGenericType().getTypeName().contains(type.getName()))) {
            return;
        }
        SelfCalls search = new SelfCalls(type, limited);
        try (InputStream classFile = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            if (classFile != null) {
                new ClassReader(classFile).accept(search, ClassReader.SKIP_DEBUG);
            }
        } catch (IOException | IllegalArgumentException e) {
            LOG.debug("Cannot look for calls through this in {}", type.getName(), e);
        }
        if (!search.calls.isEmpty()) {
            LOG.warn(
                    "In {}, {}. A call through this is not limited; move the @RateLimited method to another bean, or weave the class",
                    type.getName(),
                    String.join(", ", search.calls));
        }
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
            int access,
            String caller,
            String callerDescriptor,
            @Nullable String signature,
            String @Nullable [] exceptions) {
        if ((access & Opcodes.ACC_BRIDGE) != 0 || limited.contains(caller + callerDescriptor)) {
            return null;
        }
        return new MethodVisitor(api) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if (owner.equals(Type.getInternalName(type)) && limited.contains(name + descriptor)) {
                    calls.add(caller + " calls " + name);
                }
            }
        };
    }
}
