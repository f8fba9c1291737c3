package dev.penstock.internal.base.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FailureKindTest {
    @ParameterizedTest
    @CsvSource({
        "SYNTAX_ERROR, USER",
        "MEMORY_LIMIT_EXCEEDED, INTERNAL",
        "NETWORK_ERROR, OUTAGE",
        "ABORTED, TRANSIENT",
        "KEEPER_EXCEPTION, INTERRUPTED"
    })
    void aFailureHasTheKindOfItsCode(ErrorCode code, FailureKind kind) {
        assertThat(FailureKind.of(new PenstockException(code, "failed"))).isEqualTo(kind);
    }

    @ParameterizedTest
    @EnumSource(names = {"CANNOT_PARSE_TEXT", "INCORRECT_DATA", "CORRUPTED_DATA"})
    void onlyADataExceptionBlamesTheData(ErrorCode code) {
        assertThat(FailureKind.of(new DataException(code, "bad").within("row 1")))
                .isEqualTo(FailureKind.DATA);
        assertThat(FailureKind.of(new PenstockException(code, "bad"))).isNotEqualTo(FailureKind.DATA);
    }

    @Test
    void whatWasNotForeseenIsInternal() {
        assertThat(FailureKind.of(new IllegalStateException())).isEqualTo(FailureKind.INTERNAL);
        assertThat(FailureKind.of(new OutOfMemoryError())).isEqualTo(FailureKind.INTERNAL);
    }
}
