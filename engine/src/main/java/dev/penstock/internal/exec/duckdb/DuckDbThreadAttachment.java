package dev.penstock.internal.exec.duckdb;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.duckdb.PenstockBindings;
import org.slf4j.LoggerFactory;

/**
 * Keeps DuckDB's threads attached to the JVM. The driver attaches a thread before each call of a kernel and detaches it
 * afterwards, which costs as much as a simple kernel does on its 2,048 rows. But it leaves a thread alone that was attached
 * already.
 *
 * <p>DuckDB calls a function's {@code init} callback on each thread that is about to call the function. The driver does
 * not bind that part of the C API, so JNA sets the callback. The callback does nothing, but JNA attaches the thread to call
 * it, and is told to detach the thread only when it ends. This works on Linux. Elsewhere, kernels are only slower.
 */
final class DuckDbThreadAttachment {
    /** The flags of dlopen that find a loaded library by its name, and load none: RTLD_LAZY and RTLD_NOLOAD. */
    private static final int ALREADY_LOADED = 0x1 | 0x4;

    /** JNA finds the method by reflection. */
    public interface InitCallback extends Callback {
        void invoke(Pointer info);
    }

    /** A class of its own, so that a JNA that is missing or cannot start fails only the {@code try} in {@link #load}. */
    private static final class InitSetter implements Consumer<ByteBuffer> {
        /** JNA frees a callback's native code once the object is unreachable. */
        private static final InitCallback INIT = info -> {};

        private final Function setInit;
        private final Pointer init;

        InitSetter() {
            NativeLibrary process = NativeLibrary.getProcess();
            Pointer duckDb = process.getFunction("dlopen")
                    .invokePointer(new Object[] {PenstockBindings.libraryName(), ALREADY_LOADED});
            Pointer found = process.getFunction("dlsym")
                    .invokePointer(new Object[] {duckDb, "duckdb_scalar_function_set_init"});
            if (found == null) {
                throw new UnsatisfiedLinkError("DuckDB's library lacks duckdb_scalar_function_set_init");
            }
            setInit = Function.getFunction(found);
            Native.setCallbackThreadInitializer(
                    INIT, new CallbackThreadInitializer(/* daemon= */ true, /* detach= */ false, "duckdb-worker"));
            // This needs executable memory, which a security policy may deny.
            init = CallbackReference.getFunctionPointer(INIT);
        }

        @Override
        public void accept(ByteBuffer function) {
            setInit.invokeVoid(new Object[] {Native.getDirectBufferPointer(function), init});
        }
    }

    private static final Consumer<ByteBuffer> SET_INIT = load();

    private DuckDbThreadAttachment() {}

    /** @param function the driver's handle of a scalar function that has not been registered yet */
    static void addTo(ByteBuffer function) {
        SET_INIT.accept(function);
    }

    /** JNA throws a plain {@link Error} if it finds a native library of another version. */
    private static Consumer<ByteBuffer> load() {
        try {
            if (Platform.isLinux()) {
                return new InitSetter();
            }
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(DuckDbThreadAttachment.class)
                    .warn("Functions that are computed in Java will be slower, since JNA is not available", e);
        }
        return function -> {};
    }
}
