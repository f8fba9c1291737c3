package dev.penstock.internal.table.file;

import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.compression.Compression;
import java.util.Set;
import java.util.regex.Pattern;

/** The format and the compression of a file that is written. */
record OutputFileFormat(OutputFormat format, Compression compression) {

    private static final Pattern HEADER = Pattern.compile("WithNames(AndTypes)?$");
    private static final Pattern LINES = Pattern.compile("CSV|TabSeparated(Raw)?|TSKV|LineAsString|JSON\\w*EachRow");
    private static final Set<String> BINARY_ROWS = Set.of("Native", "RowBinary", "MsgPack", "Protobuf", "RawBLOB");

    /** The format's name without what asks for a header. */
    String rowFormat() {
        return HEADER.matcher(format.name()).replaceFirst("");
    }

    boolean hasHeader() {
        return !rowFormat().equals(format.name());
    }

    /** Whether more rows can follow the end of such a file. */
    boolean isAppendable() {
        return compression.isAppendable()
                && (LINES.matcher(rowFormat()).matches() || BINARY_ROWS.contains(rowFormat()));
    }

    boolean isPlainLines() {
        return compression == Compression.NONE && LINES.matcher(rowFormat()).matches();
    }
}
