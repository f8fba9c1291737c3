package dev.penstock.internal.exec.duckdb;

import com.sun.jna.Callback;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import org.duckdb.PenstockBindings;
import org.jspecify.annotations.Nullable;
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
final class WorkerAttachment {
    /** The flags of dlopen that find a loaded library by its name, and load none: RTLD_LAZY and RTLD_NOLOAD. */
    private static final int ALREADY_LOADED = 0x1 | 0x4;

    /** JNA finds the method by reflection. */
    public interface InitCallback extends Callback {
        void invoke(Pointer info);
    }

    /** JNA frees a callback's native code once the object is unreachable. */
    private static final InitCallback INIT = info -> {};

    private static final @Nullable Function SET_INIT = findSetInit();

    private WorkerAttachment() {}

    /** @param function the driver's handle of a scalar function that has not been registered yet */
    static void addTo(ByteBuffer function) {
        if (SET_INIT != null) {
            SET_INIT.invokeVoid(new Object[] {Native.getDirectBufferPointer(function), INIT});
        }
    }

    private static @Nullable Function findSetInit() {
        try {
            if (!Platform.isLinux()) {
                return null;
            }
            NativeLibrary process = NativeLibrary.getProcess();
            Pointer duckDb = process.getFunction("dlopen")
                    .invokePointer(new Object[] {PenstockBindings.libraryName(), ALREADY_LOADED});
            Pointer setInit = process.getFunction("dlsym")
                    .invokePointer(new Object[] {duckDb, "duckdb_scalar_function_set_init"});
            if (setInit == null) {
                throw new UnsatisfiedLinkError("DuckDB's library lacks duckdb_scalar_function_set_init");
            }
            Native.setCallbackThreadInitializer(
                    INIT, new CallbackThreadInitializer(/* daemon= */ true, /* detach= */ false, "duckdb-worker"));
            return Function.getFunction(setInit);
        } catch (LinkageError e) {
            LoggerFactory.getLogger(WorkerAttachment.class)
                    .warn("Functions that are computed in Java will be slower, since JNA is not available", e);
            return null;
        }
    }
}
