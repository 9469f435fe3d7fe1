const MOST_CHARACTERS = 1000;
/** Matching one name takes time that grows with its length to the power of this. */
const MOST_STARS = 5;

/** Why a glob could take too long to compile or match, if it could. */
export function globProblem(glob: string): string | undefined {
  if (glob.length > MOST_CHARACTERS) return `a glob holds at most ${MOST_CHARACTERS} characters`;
  const crowded = glob.split(/[/,]/).some((name) => name.split(/\*+/).length > MOST_STARS + 1);
  return crowded ? `a glob has at most ${MOST_STARS} stars in one name` : undefined;
}
