package dev.penstock.spi.iceberg;

import java.util.List;

/**
 * The stored columns of a table with {@code iceberg = 1}. Each of its parts is a data file of this schema, in version 2 of
 * Iceberg's format. A file may lack a column that is not required, and may have fields that have since been dropped.
 *
 * @param lastFieldId the highest id that the table has given out, which may be that of a dropped column
 */
public record IcebergSchema(List<IcebergField> columns, int lastFieldId) {}
