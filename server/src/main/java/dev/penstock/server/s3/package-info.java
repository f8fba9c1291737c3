/** Object storage over AWS's SDK, to which no other package talks. */
@NullMarked
package dev.penstock.server.s3;

import org.jspecify.annotations.NullMarked;
