package io.github.rpcresources.stacks.linkage;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** Has the JVM resolve each class, method and field that one class refers to, without running any of its code. */
final class References extends ClassVisitor {
    private static final ClassLoader LOADER = References.class.getClassLoader();

    private interface Resolution {
        Object resolve() throws ReflectiveOperationException;
    }

    private final Class<?> type;
    private final Lookup lookup;
    private final Set<String> broken = new TreeSet<>();

    private References(Class<?> type) throws IllegalAccessException {
        super(SpringAsmInfo.ASM_VERSION);
        this.type = type;
        this.lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    /** Returns what would throw a {@link LinkageError} on this class path. */
    static Set<String> brokenIn(ClassReader classFile) {
        try {
            var references = new References(classOf(classFile.getClassName()));
            classFile.accept(references, ClassReader.SKIP_DEBUG);
            references.findUnimplementedMethods();
            return references.broken;
        } catch (ReflectiveOperationException | LinkageError e) {
            return Set.of(e.toString());
        }
    }

    private void findUnimplementedMethods() {
        if (!Modifier.isAbstract(type.getModifiers())) {
            for (Method method : type.getMethods()) {
                if (Modifier.isAbstract(method.getModifiers())) {
                    broken.add("Not implemented: " + method);
                }
            }
        }
    }

    @Override
    public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
        check(descriptor, () -> fieldType(descriptor));
        return null;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        checkConstant(Type.getMethodType(descriptor));
        return new Code();
    }

    private final class Code extends MethodVisitor {
        Code() {
            super(SpringAsmInfo.ASM_VERSION);
        }

        @Override
        public void visitTypeInsn(int opcode, String name) {
            checkClass(name);
        }

        @Override
        public void visitTryCatchBlock(Label start, Label end, Label handler, String caught) {
            if (caught != null) {
                checkClass(caught);
            }
        }

        @Override
        public void visitLdcInsn(Object constant) {
            checkConstant(constant);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            checkConstant(Type.getMethodType(descriptor));
            for (Object argument : arguments) {
                checkConstant(argument);
            }
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            check(
                    owner + "." + name,
                    () -> opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC
                            ? lookup.findStaticGetter(classOf(owner), name, fieldType(descriptor))
                            : lookup.findGetter(classOf(owner), name, fieldType(descriptor)));
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            checkMethod(owner, name, descriptor, opcode == Opcodes.INVOKESTATIC, onInterface);
        }
    }

    private void checkConstant(Object constant) {
        if (constant instanceof Type named && named.getSort() == Type.METHOD) {
            check(named.getDescriptor(), () -> methodType(named.getDescriptor()));
        } else if (constant instanceof Type named) {
            checkClass(named.getInternalName());
        } else if (constant instanceof Handle method && method.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
            boolean isStatic = method.getTag() == Opcodes.H_INVOKESTATIC;
            checkMethod(method.getOwner(), method.getName(), method.getDesc(), isStatic, method.isInterface());
        }
    }

    private void checkClass(String name) {
        check(name, () -> lookup.accessClass(classOf(name)));
    }

    private void checkMethod(String owner, String name, String descriptor, boolean isStatic, boolean onInterface) {
        if (owner.startsWith("java/") || owner.startsWith("[")) {
            return; // The compiler holds these to Java 17.
        }
        check(owner + "." + name, () -> {
            Class<?> target = classOf(owner);
            MethodType signature = methodType(descriptor);
            if (target.isInterface() != onInterface) {
                throw new IncompatibleClassChangeError("A class has become an interface, or the reverse");
            }
            if (name.equals("<init>")) {
                // A lookup gives no protected constructor, even to a subclass.
                return target == type.getSuperclass()
                        ? target.getDeclaredConstructor(signature.parameterArray())
                        : lookup.findConstructor(target, signature);
            }
            return isStatic ? lookup.findStatic(target, name, signature) : lookup.findVirtual(target, name, signature);
        });
    }

    private void check(String what, Resolution resolution) {
        try {
            var unused = resolution.resolve();
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
            broken.add(what + ": " + e);
        }
    }

    private static Class<?> classOf(String internalName) throws ClassNotFoundException {
        return Class.forName(internalName.replace('/', '.'), false, LOADER);
    }

    private static MethodType methodType(String descriptor) {
        return MethodType.fromMethodDescriptorString(descriptor, LOADER);
    }

    private static Class<?> fieldType(String descriptor) {
        return methodType("()" + descriptor).returnType();
    }
}
