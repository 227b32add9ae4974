//! The members that generated classes are made of.
//!
//! Each declares `fN`, from an int between 0 and 9 to an int, and may declare `gN`, which shows its
//! state. `N` is the member's number, `A` and `B` are small constants, and `E` is an expression in
//! `x`. No input is negative, so a path behind `x < 0` is for mutants only.

/// They keep no state, or change it only when mutated.
pub(super) const STATELESS: [&str; 22] = [
    "public static int fN(int x) { if (x >= A) { return E; } return x == B ? -x : E; }",
    "public static int fN(int x) { int s = B; for (int i = 0; i < x; i++) { s += i * A; if (s % 7 == 0) { break; } } return s; }",
    "public static int fN(int x) { int n = 0; while (x > 0) { x = x / 2; n = n + A; } return n; }",
    "public static int fN(int x) { return x <= 1 ? A : fN(x - 1) + B; }",
    "public static int fN(int x) { int r = 0; try { r = 60 / (x - A); } catch (ArithmeticException e) { r = E; } finally { r = r + B; } return r; }",
    "public static int fN(int x) { switch (x % 3) { case 0: return E; case 1: x += A; default: return x << 1; } }",
    "public static int fN(int x) { StringBuilder b = new StringBuilder(); b.append(E); b.setLength(x % 3); Object o = x > A ? b : null; return o == null ? 0 : o != b ? 1 : b.length(); }",
    "public static int fN(int x) { return java.util.stream.IntStream.range(0, x).filter(i -> i != A).map(i -> i * B).sum(); }",
    "public static int fN(int x) { long l = x * 3L; double d = x / 2.0; return l > A && d <= B ? 1 : (int) -d; }",
    "static final int[] errorsN = {0}; public static int fN(int x) { if (x < 0) { errorsN[0]++; } return E; } public static int gN() { return errorsN[0]; }",
    "static boolean flagN; public static int fN(int x) { if (x < 0) { flagN = !flagN; } return 1; } public static int gN() { return flagN ? 1 : 0; }",
    "static class LateN { static int seen = count(); static int count() { return A; } } public static int fN(int x) { if (x < 0) { LateN.seen++; } return x; } public static int gN() { return LateN.seen; }",
    "public static final int STARTN = fN(A); public static int fN(int x) { return x > B ? E : x + 1; } public static int gN() { return STARTN; }",
    "static class HolderN { static final int VALUE = fN(B); } public static int fN(int x) { return E; } public static int gN() { return HolderN.VALUE; }",
    "public static int fN(int x) { if (x < 0) { System.setProperty(\"pN\", \"set\"); } return x; } public static int gN() { return System.getProperty(\"pN\", \"\").length(); }",
    "public static int fN(int x) { if (x < 0) { System.exit(A); } return E; }",
    "public static int fN(int x) { if (x < 0) { new java.io.File(\"dN\").mkdir(); } return x; } public static int gN() { return new java.io.File(\"dN\").exists() ? 1 : 0; }",
    "static int depthN; public static int fN(int x) { depthN++; try { return depthN + (E); } finally { depthN--; } } public static int gN() { return depthN; }",
    "public static int fN(int x) { int[] r = {0}; Thread t = new Thread(() -> r[0] = E); t.run(); return r[0]; }",
    "public static int fN(int x) { long n = x < 0 ? 30_000_000L : x; long s = 0; while (n > 0) { s ^= n; n--; } return x; }",
    "public static int fN(int x) { if (x < 0) { java.net.HttpURLConnection.setFollowRedirects(false); } return E; } public static int gN() { boolean b = java.net.HttpURLConnection.getFollowRedirects(); java.net.HttpURLConnection.setFollowRedirects(true); return b ? 1 : 0; }",
    "static final java.util.List<Integer> oddN = new java.util.ArrayList<>(); public static int fN(int x) { if (x < 0) { oddN.add(x); } return E; } public static int gN() { return oddN.size(); }",
];

/// Every call may change what a later one returns.
pub(super) const STATEFUL: [&str; 12] = [
    "static int countN = A; public static int fN(int x) { countN += x; return countN > 20 ? 1 : 0; } public static int gN() { return countN; }",
    "static Integer cacheN; public static int fN(int x) { if (cacheN == null) { cacheN = E; } return 0; } public static int gN() { return cacheN == null ? -1 : cacheN; }",
    "static final java.util.Map<Integer, Integer> memoN = new java.util.HashMap<>(); public static int fN(int x) { return memoN.computeIfAbsent(x % 3, k -> E); } public static int gN() { return memoN.size(); }",
    "static class LogN { static final java.util.List<Integer> ALL = new java.util.ArrayList<>(); } public static int fN(int x) { if (x > A) { LogN.ALL.add(E); } return 1; } public static int gN() { return LogN.ALL.hashCode(); }",
    "enum ModeN { ONLY; int level; } public static int fN(int x) { ModeN.ONLY.level ^= E; return x; } public static int gN() { return ModeN.ONLY.level; }",
    "static final ThreadLocal<int[]> localN = ThreadLocal.withInitial(() -> new int[1]); public static int fN(int x) { localN.get()[0] += E; return 1; } public static int gN() { return localN.get()[0]; }",
    "static int nowN; static class ThenN { static final int SEEN = nowN; } public static int fN(int x) { nowN = E; return 1; } public static int gN() { return ThenN.SEEN; }",
    "static int levelN; static class FirstN { static final int SEEN = levelN; } public static int fN(int x) { levelN = x + A; try { return FirstN.SEEN; } finally { levelN = 0; } }",
    "static final java.util.Random diceN = new java.util.Random(A); public static int fN(int x) { return x > B ? diceN.nextInt(3) : x - 1; }",
    "static final java.util.logging.Logger logN = java.util.logging.Logger.getLogger(\"lN\"); public static int fN(int x) { logN.setUseParentHandlers(x > A); return 1; } public static int gN() { return logN.getUseParentHandlers() ? 1 : 0; }",
    "public static int fN(int x) { java.security.Security.setProperty(\"sN\", \"v\" + (E)); return x; } public static int gN() { return String.valueOf(java.security.Security.getProperty(\"sN\")).hashCode(); }",
    "public static int fN(int x) { java.io.File f = new java.io.File(\"fN\"); if (x > A) { f.mkdir(); } else { f.delete(); } return 1; } public static int gN() { return new java.io.File(\"fN\").exists() ? 1 : 0; }",
];
