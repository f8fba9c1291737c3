package dev.penstock.spi.iceberg;

import java.util.List;

/**
 * A column as Iceberg sees it, or a field inside one.
 *
 * @param id the same as in the Parquet files, where the field may have another name
 * @param type as Iceberg's specification spells it, such as {@code long}, {@code decimal(20, 0)} or {@code struct}
 * @param children the fields of a {@code struct}, the element of a {@code list}, or the key and the value of a {@code map}
 * @param comment empty if there is none
 */
public record IcebergField(
        int id, String name, boolean isRequired, String type, List<IcebergField> children, String comment) {}
