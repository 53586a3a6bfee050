export const STATE_FOLDER = ".keyhole";
/** Never part of the tree, whether or not an ignore file says so. */
export const CLOSED_FOLDERS = [".git", ".hg", ".svn", STATE_FOLDER];
export const INSTALLED_FOLDERS = ["node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".pytest_cache"];
