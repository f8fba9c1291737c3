package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;
import static dev.penstock.spi.ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY;
import static dev.penstock.spi.ErrorCode.LOGICAL_ERROR;
import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts DuckDB's errors in ClickHouse's terms, and tells errors in the data from outages. */
final class DuckDbErrors {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDbErrors.class);
    private static final String OUTAGE_MARK = "outage ";
    private static final Pattern OURS = Pattern.compile(
            "Invalid Input Error: (?:[^\\n]*?IllegalArgumentException: )?" + Terms.ERROR_MARK + "(" + OUTAGE_MARK
                    + ")?([A-Z_0-9]+):(.*?)(?:\\n\\tat .*)?",
            Pattern.DOTALL);
    private static final Pattern DUCKDBS = Pattern.compile("([A-Za-z ]+) Error: ([^\\n]*).*", Pattern.DOTALL);

    /** What a kernel throws unmarked is a fault of ours, for which no message may be blamed. */
    private static final Pattern JAVA_FAILURE = Pattern.compile("Exception|^[\\w.]+Error\\b");

    private static final Pattern ARROW_WRAPPER =
            Pattern.compile("\\[errno -?\\d+] CDataJniException\\{errno=-?\\d+, message=(.*)}", Pattern.DOTALL);

    private static final Pattern SPILL_IS_FULL =
            Pattern.compile("Out of Memory Error: failed to offload|IO Error: .*No space left on device");

    private DuckDbErrors() {}

    /** Whether DuckDB's driver lost the cause, as it does when a streamed query fails before its first rows. */
    static boolean lacksCause(SQLException failure) {
        return String.valueOf(failure.getMessage()).endsWith("Invalid result set");
    }

    static boolean lacksMemory(Exception failure) {
        return String.valueOf(failure.getMessage()).contains("Out of Memory Error");
    }

    static boolean isDuplicateMapKey(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("duplicate key");
    }

    static boolean lacksSpillRoom(Exception failure) {
        return SPILL_IS_FULL.matcher(unwrapped(failure)).lookingAt();
    }

    private static String unwrapped(Exception failure) {
        String text = String.valueOf(failure.getMessage());
        Matcher wrapped = ARROW_WRAPPER.matcher(text);
        return wrapped.matches() ? wrapped.group(1) : text;
    }

    /** The text in which a kernel's error passes through DuckDB. It comes back as an error in the data, unless it is an outage. */
    static String marked(PenstockException error) {
        return Terms.ERROR_MARK + (error.kind() == FailureKind.OUTAGE ? OUTAGE_MARK : "") + error.errorCode() + ":"
                + error.getMessage();
    }

    static PenstockException translate(Exception failure) {
        String text = unwrapped(failure);
        Matcher ours = OURS.matcher(text);
        if (ours.matches()) {
            ErrorCode code = ErrorCode.valueOf(ours.group(2));
            return ours.group(1) == null
                    ? new DataException(code, ours.group(3))
                    : new PenstockException(FailureKind.OUTAGE, code, ours.group(3), null);
        }
        Matcher theirs = DUCKDBS.matcher(text);
        String kind = theirs.matches() ? theirs.group(1) : "";
        String detail = theirs.matches() ? theirs.group(2) : text;
        return switch (kind) {
            case "Out of Memory" ->
                new PenstockException(
                        MEMORY_LIMIT_EXCEEDED,
                        "The query needs more memory than the server allows. Make it smaller, or raise query_memory_mb",
                        failure);
            case "INTERRUPT" -> new PenstockException(QUERY_WAS_CANCELLED, "The query was cancelled", failure);
            case "IO" -> new PenstockException(CANNOT_OPEN_FILE, detail, failure);
            case "Conversion", "Out of Range" ->
                new DataException(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A value is out of the range of its type");
            case "Invalid Input" -> invalidInput(detail, failure);
            default -> internal(failure);
        };
    }

    private static PenstockException invalidInput(String detail, Exception failure) {
        if (detail.startsWith("More than one row returned")) {
            return new DataException(
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
        }
        if (detail.startsWith(OutOfMemoryError.class.getName())) {
            return new PenstockException(
                    MEMORY_LIMIT_EXCEEDED,
                    "A function needs more of the JVM's heap than there is. Raise -Xmx",
                    failure);
        }
        if (detail.startsWith("Division by zero")) {
            return new DataException(ILLEGAL_DIVISION, "Division by zero");
        }
        if (detail.contains(".parquet")) {
            return new PenstockException(CORRUPTED_DATA, "A part cannot be read: " + detail, failure);
        }
        if (JAVA_FAILURE.matcher(detail).find()) {
            return internal(failure);
        }
        LOG.debug("A function refused its arguments", failure);
        return new DataException(BAD_ARGUMENTS, "A function was given a value that it cannot take");
    }

    private static PenstockException internal(Exception failure) {
        LOG.error("The query engine failed", failure);
        return new PenstockException(
                LOGICAL_ERROR,
                "The query could not be executed because of a fault in Penstock. The server's log has the details",
                failure);
    }
}
