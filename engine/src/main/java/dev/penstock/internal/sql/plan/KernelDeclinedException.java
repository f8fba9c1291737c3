package dev.penstock.internal.sql.plan;

/**
 * Says that the SQL form of a term is the faster one for the rows at hand. Only the kernels of
 * {@link Terms#withKernel} may throw it.
 */
public final class KernelDeclinedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    KernelDeclinedException() {
        super(null, null, false, false);
    }
}
