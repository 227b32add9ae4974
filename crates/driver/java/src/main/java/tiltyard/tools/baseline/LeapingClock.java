package tiltyard.tools.baseline;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stands in for the clock during some replays, and leaps at each reading. Replaying a second later
 * would not expose a result that holds today's date, or an elapsed time that is nearly always 0.
 */
public final class LeapingClock {
  /** Static methods of the JDK, each with the name of its replacement here. */
  static final Map<String, String> REPLACED = new HashMap<>();

  static {
    REPLACED.put("java/lang/System.currentTimeMillis()J", "currentTimeMillis");
    REPLACED.put("java/lang/System.nanoTime()J", "nanoTime");
    REPLACED.put("java/time/Instant.now()Ljava/time/Instant;", "instantNow");
    REPLACED.put("java/time/LocalDate.now()Ljava/time/LocalDate;", "localDateNow");
    REPLACED.put("java/time/LocalDateTime.now()Ljava/time/LocalDateTime;", "localDateTimeNow");
    REPLACED.put("java/util/Calendar.getInstance()Ljava/util/Calendar;", "calendarNow");
  }

  /** A day, an hour, a minute, a second and a millisecond, so that every field changes. */
  private static final long LEAP = 90_061_001;

  private static final AtomicLong LEAPS = new AtomicLong(400);

  private LeapingClock() {}

  public static long currentTimeMillis() {
    return System.currentTimeMillis() + LEAPS.incrementAndGet() * LEAP;
  }

  public static long nanoTime() {
    return System.nanoTime() + LEAPS.incrementAndGet() * LEAP * 1_000_000;
  }

  public static Instant instantNow() {
    return Instant.ofEpochMilli(currentTimeMillis());
  }

  public static LocalDate localDateNow() {
    return localDateTimeNow().toLocalDate();
  }

  public static LocalDateTime localDateTimeNow() {
    return LocalDateTime.ofInstant(instantNow(), ZoneId.systemDefault());
  }

  public static Calendar calendarNow() {
    Calendar calendar = Calendar.getInstance();
    calendar.setTimeInMillis(currentTimeMillis());
    return calendar;
  }
}
