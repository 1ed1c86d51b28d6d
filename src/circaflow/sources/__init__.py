"""Ways in: public archives, FASTQ files, salmon folders and microarrays.

Each route ends in a `circaflow.study.Measurements`. Import the module that you need: this
package imports nothing itself, so that download and salmon jobs start without pandas.
"""

from circaflow.lazy import on_first_use

__getattr__ = on_first_use(__name__)
