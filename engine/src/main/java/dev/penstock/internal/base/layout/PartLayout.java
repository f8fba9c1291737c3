package dev.penstock.internal.base.layout;

/** The Parquet types and encodings in which a file holds its columns. */
public enum PartLayout {
    /** The types that DuckDB computes with, in the encodings that take the least room. */
    NATIVE,
    /** The types of {@link IcebergTypes}, with field ids, in the encodings that every reader of Iceberg takes. */
    ICEBERG
}
