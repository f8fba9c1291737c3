package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Column;
import dev.penstock.spi.TimeZones;
import java.time.ZoneId;

/** Runs a kernel in the session's zone in which it was planned, whichever thread calls it. */
record ZonedKernel(ColumnKernel kernel, ZoneId zone) implements ColumnKernel {
    static ColumnKernel inCurrentZone(ColumnKernel kernel) {
        return TimeZones.differsFromServer() ? new ZonedKernel(kernel, TimeZones.current()) : kernel;
    }

    @Override
    public Column compute(KernelInput input) {
        return TimeZones.within(zone, () -> kernel.compute(input));
    }

    @Override
    public boolean hasSideEffects() {
        return kernel.hasSideEffects();
    }

    @Override
    public boolean mayDecline() {
        return kernel.mayDecline();
    }
}
