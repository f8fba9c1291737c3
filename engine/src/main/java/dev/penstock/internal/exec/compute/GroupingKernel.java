package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.ColumnKernel;
import java.util.Map;

/** A kernel that only groups its rows by some of its arguments. It can take those as codes into dictionaries. */
public interface GroupingKernel extends ColumnKernel {
    boolean isKey(int argument);

    /** The kernel for one call in which each of the given arguments is a {@link LongColumn} of rows of its dictionary. */
    ColumnKernel withDictionaries(Map<Integer, Column> dictionaries);
}
