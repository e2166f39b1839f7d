"""The job of the child process that writes a workbook."""

import gc

from tui.job_process import serve
from tui.render.workbook import to_xlsx

if __name__ == "__main__":
    gc.disable()  # it would scan millions of cells, and the process ends with its one job
    serve({"to_xlsx": to_xlsx})
