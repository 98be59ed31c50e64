import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

/** Writes Rare.class, with the instructions, constants and names that javac seldom or never writes. */
public class MakeRare {
    static final ClassWriter OUT = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    /** ASM has no names for these. */
    static final int GOTO_W = 200, JSR_W = 201;

    public static void main(String[] args) throws Exception {
        // No version allows both subroutines and dynamic constants: this class is for reading only.
        OUT.visit(V11, ACC_PUBLIC | ACC_ABSTRACT, "Rare", null, "java/lang/Object", new String[] {"java/io/Closeable"});
        OUT.visitField(ACC_STATIC | ACC_FINAL, "GR\u00d6SSE", "F", null, 1e-10f);
        OUT.visitField(ACC_VOLATILE | ACC_TRANSIENT, "two\nlines\u001b", "[[J", null, null);
        OUT.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "close", "()V", null, new String[] {"java/io/IOException"});
        method("shuffles", m -> ops(m, NOP, ICONST_M1, FCONST_2, SWAP, DUP_X1, DUP_X2, DUP2_X1, DUP2_X2, POP2, RETURN));
        method("reals", m -> ops(m, FCONST_0, FCONST_1, FREM, FNEG, F2D, DCONST_1, DREM, D2F, F2L, L2F, RETURN));
        method("locals", m -> {
            for (int slot : new int[] {0, 1, 2, 3, 4, 300}) {
                ops(m, FCONST_0);
                m.visitVarInsn(FSTORE, slot);
                m.visitVarInsn(FLOAD, slot);
                ops(m, F2D);
                m.visitVarInsn(DSTORE, slot);
            }
            m.visitIincInsn(1, -128);
            m.visitIincInsn(1, -129);
            ops(m, RETURN);
        });
        method("constants", MakeRare::constants);
        method("subroutines", MakeRare::subroutines);
        method("switches", m -> {
            Label next = new Label(), end = new Label();
            m.visitIntInsn(SIPUSH, -300);
            m.visitLookupSwitchInsn(next, new int[0], new Label[0]);
            m.visitLabel(next);
            m.visitIntInsn(BIPUSH, -3);
            m.visitTableSwitchInsn(Integer.MAX_VALUE - 1, Integer.MAX_VALUE, end, next, end);
            ops(m, NOP);
            m.visitLabel(end);
            ops(m, RETURN);
        });
        Files.write(Path.of("Rare.class"), OUT.toByteArray());
    }

    static void constants(MethodVisitor m) {
        String lookup = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;";
        Handle bootstrap = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps", "getStaticFinal",
            lookup + "Ljava/lang/Class;)Ljava/lang/Object;", false);
        Object[] all = {
            "\"\\\0\ud83d\ude00\ud800", Float.NaN, Double.NEGATIVE_INFINITY, -0.0, Long.MIN_VALUE, Type.getType("[I"),
            Type.getMethodType("(IJ)V"), new Handle(H_GETFIELD, "java/awt/Point", "x", "I", false),
            new ConstantDynamic("MAX_VALUE", "J", bootstrap, Type.getType(Long.class)),
        };
        for (Object constant : all) m.visitLdcInsn(constant);
        ops(m, ICONST_1, ICONST_2);
        m.visitMultiANewArrayInsn("[[[D", 2);
        ops(m, RETURN);
    }

    static void subroutines(MethodVisitor m) {
        Label near = new Label(), far = new Label(), end = new Label();
        m.visitJumpInsn(JSR, near);
        m.visitJumpInsn(JSR_W, far);
        m.visitJumpInsn(GOTO_W, end);
        m.visitLabel(near);
        m.visitVarInsn(ASTORE, 0);
        m.visitVarInsn(RET, 0);
        m.visitLabel(far);
        m.visitVarInsn(ASTORE, 256);
        m.visitVarInsn(RET, 256);
        m.visitLabel(end);
        ops(m, RETURN);
    }

    static void method(String name, Consumer<MethodVisitor> body) {
        MethodVisitor m = OUT.visitMethod(ACC_STATIC, name, "()V", null, null);
        body.accept(m);
        m.visitMaxs(0, 0);
    }

    static void ops(MethodVisitor m, int... opcodes) {
        for (int opcode : opcodes) m.visitInsn(opcode);
    }
}
