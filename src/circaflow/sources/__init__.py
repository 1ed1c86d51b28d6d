"""Ways in: public archives, FASTQ files, salmon folders and microarrays.

Each route ends in a `circaflow.study.Measurements`. Import the module that you need: this
package imports nothing itself, so that download and salmon jobs start without pandas.
"""
